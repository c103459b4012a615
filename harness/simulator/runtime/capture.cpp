#include "simulator/runtime/capture.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace kata::sim::runtime {
namespace {

struct Captures {
  std::deque<Capture> all;  ///< Events keep pointing at those that have ended.
  std::vector<Capture*> open;
};

/// Whether the stream comes after every node that its capture holds.
bool has_joined_every_branch(const Stream& origin) {
  std::set<const Node*> followed(origin.capture_tail.begin(), origin.capture_tail.end());
  const std::vector<Node*>& nodes = origin.capture->graph->nodes;
  for (const Node* node : nodes)
    followed.insert(node->dependencies.begin(), node->dependencies.end());
  return std::all_of(nodes.begin() + origin.capture->earlier_nodes, nodes.end(),
                     [&](const Node* node) { return followed.contains(node); });
}

}  // namespace

void begin_capture(Stream& stream, cudaStreamCaptureMode mode, Graph& graph) {
  if (stream.legacy) misuse("capture-legacy-stream").refuse(cudaErrorStreamCaptureUnsupported);
  if (stream.capture != nullptr) {
    misuse("capture-twice")
        .at("capture", stream.capture->graph->created_at)
        .refuse(cudaErrorIllegalState);
  }
  auto& [all, open] = global<Captures>();
  all.push_back({&graph, {&stream}, mode, &this_thread(), all.size() + 1, graph.nodes.size()});
  open.push_back(&all.back());
  stream.capture = &all.back();
}

Graph& end_capture(Stream& stream) {
  if (stream.capture == nullptr) misuse("capture-not-begun").refuse(cudaErrorIllegalState);
  Capture& capture = *stream.capture;
  if (capture.streams.front() != &stream)
    break_capture(capture, "capture-other-stream", cudaErrorStreamCaptureUnmatched);
  const bool joined = has_joined_every_branch(stream);
  for (Stream* member : capture.streams) {
    member->capture = nullptr;
    member->capture_tail.clear();
  }
  capture.streams.clear();
  std::erase(global<Captures>().open, &capture);
  if (capture.broken) throw Failure{cudaErrorStreamCaptureInvalidated};
  if (!joined) break_capture(capture, "capture-unjoined", cudaErrorStreamCaptureUnjoined);
  return *capture.graph;
}

void capture_work(Stream& stream, const Work& work) {
  if (stream.capture->broken) throw Failure{cudaErrorStreamCaptureInvalidated};
  stream.capture_tail = {&stream.capture->graph->add(work, stream.capture_tail)};
  stream.capture_tail.front()->hints = stream.hints;
}

void wait_in_capture(Stream& stream, const Event& event) {
  Capture& capture = *event.capture;
  if (capture.streams.empty()) break_capture(capture, "captured-event", cudaErrorInvalidValue);
  if (stream.legacy)
    break_capture(capture, "capture-default-stream", cudaErrorStreamCaptureImplicit);
  if (stream.capture == nullptr) {
    stream.capture = &capture;
    capture.streams.push_back(&stream);
  }
  if (stream.capture != &capture)
    break_capture(*stream.capture, "capture-outside-event", cudaErrorStreamCaptureMerge);
  std::vector<Node*>& tail = stream.capture_tail;
  for (Node* node : event.capture_tail)
    if (std::find(tail.begin(), tail.end(), node) == tail.end()) tail.push_back(node);
}

void break_capture(Capture& capture, const char* variant, cudaError_t code) {
  capture.broken = true;
  misuse(variant).at("capture", capture.graph->created_at).refuse(code);
}

void forbid_unless_capture_is_relaxed() {
  const HostThread& thread = this_thread();
  if (thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  for (Capture* capture : global<Captures>().open) {
    const bool own = capture->thread == &thread && capture->mode != cudaStreamCaptureModeRelaxed;
    const bool both_global = capture->mode == cudaStreamCaptureModeGlobal &&
                             thread.capture_mode == cudaStreamCaptureModeGlobal;
    if (own || both_global)
      break_capture(*capture, "capture-forbidden", cudaErrorStreamCaptureUnsupported);
  }
}

void forbid_during_capture() {
  for (Capture* capture : global<Captures>().open)
    if (capture->streams.front()->device == this_thread().device)
      break_capture(*capture, "capture-forbidden", cudaErrorStreamCaptureUnsupported);
}

}  // namespace kata::sim::runtime
