/// @file
/// Stream capture: work goes into a graph instead of running.
#pragma once

#include <vector>

#include "simulator/runtime/graph.hpp"

namespace kata::sim::runtime {

struct Capture {
  Graph* graph = nullptr;
  std::vector<Stream*> streams;  ///< The one that began it comes first. Empty once it has ended.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  const HostThread* thread = nullptr;
  std::size_t id = 0;
  std::size_t earlier_nodes = 0;  ///< Those that the graph had when the capture began.
  bool broken = false;
};

void begin_capture(Stream& stream, cudaStreamCaptureMode mode, Graph& graph);
Graph& end_capture(Stream& stream);

void capture_work(Stream& stream, const Work& work);

/// Makes the stream wait for a captured event, which draws it into that capture.
void wait_in_capture(Stream& stream, const Event& event);

/// Reports the current call as one that the capture cannot hold, and spoils the capture.
[[noreturn]] void break_capture(Capture& capture, const char* variant, cudaError_t code);

/// For calls such as cudaMalloc, which only a relaxed capture allows.
void forbid_unless_capture_is_relaxed();

/// For calls that wait for the whole device.
void forbid_during_capture();

}  // namespace kata::sim::runtime
