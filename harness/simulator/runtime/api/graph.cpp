/// @file
/// Capturing, instantiating, updating and launching graphs.
#include <utility>

#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/graph_memory.hpp"

using namespace kata::sim::runtime;

namespace {

cudaStreamCaptureStatus capture_status(const Stream& stream) {
  if (stream.capture == nullptr) return cudaStreamCaptureStatusNone;
  return stream.capture->broken ? cudaStreamCaptureStatusInvalidated
                                : cudaStreamCaptureStatusActive;
}

cudaError_t capture_info(cudaStream_t handle, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** tail,
                         size_t* tail_size) {
  return api("cudaStreamGetCaptureInfo", [&] {
    const Stream& stream = stream_of(handle);
    required(status) = capture_status(stream);
    if (stream.capture == nullptr) return;
    if (id != nullptr) *id = stream.capture->id;
    if (graph != nullptr) give(graph, *stream.capture->graph);
    if (tail != nullptr)
      *tail = reinterpret_cast<const cudaGraphNode_t*>(stream.capture_tail.data());
    if (tail_size != nullptr) *tail_size = stream.capture_tail.size();
  });
}

cudaGraphExecUpdateResult compare_shapes(const Schedule& old, const Schedule& fresh) {
  if (old.steps.size() != fresh.steps.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < old.steps.size(); ++i) {
    if (old.steps[i].after != fresh.steps[i].after) return cudaGraphExecUpdateErrorTopologyChanged;
    if (old.steps[i].work.type != fresh.steps[i].work.type)
      return cudaGraphExecUpdateErrorNodeTypeChanged;
  }
  return cudaGraphExecUpdateSuccess;
}

void instantiate(cudaGraphExec_t* handle, Graph& graph, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    unsupported("graphs that a kernel launches");
  if (graph.instance != nullptr && !graph.instance->destroyed) forbid_memory_nodes(graph);
  ExecutableGraph& executable = create<ExecutableGraph>();
  executable.schedule = Schedule(graph);
  executable.flags = flags;
  give(handle, executable);
  graph.instance = &executable;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api(__func__, [&] { begin_capture(stream_of(stream), mode, create<Graph>()); });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph,
                                          const cudaGraphNode_t* after, const cudaGraphEdgeData*,
                                          size_t count, cudaStreamCaptureMode mode) {
  return api(__func__, [&] {
    Stream& stream = stream_of(handle);
    begin_capture(stream, mode, graph_object<Graph>(graph));
    stream.capture_tail = nodes_of(after, count);
  });
}
#endif

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* after,
                                                KATA_EDGE_DATA(const cudaGraphEdgeData*)
                                                    size_t count,
                                                unsigned flags) {
  return api(__func__, [&] {
    Stream& stream = stream_of(handle);
    check_argument(flags <= cudaStreamSetCaptureDependencies, "flags", flags);
    if (stream.capture == nullptr) misuse("capture-not-begun").refuse(cudaErrorIllegalState);
    const std::vector<Node*> nodes = nodes_of(after, count);
    if (flags == cudaStreamSetCaptureDependencies) stream.capture_tail.clear();
    stream.capture_tail.insert(stream.capture_tail.end(), nodes.begin(), nodes.end());
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&] {
    if (graph != nullptr) *graph = nullptr;
    Graph& captured = end_capture(stream_of(stream));
    if (graph != nullptr) give(graph, captured);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&] { required(status) = capture_status(stream_of(stream)); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** tail, const cudaGraphEdgeData** edges,
                                     size_t* tail_size) {
  if (edges != nullptr) *edges = nullptr;
  return capture_info(stream, status, id, graph, tail, tail_size);
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** tail, size_t* tail_size) {
  return capture_info(stream, status, id, graph, tail, tail_size);
}
#endif

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&] { std::swap(required(mode), this_thread().capture_mode); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    check_argument(flags == 0, "flags", flags);
    give(graph, create<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return api(__func__, [&] {
    Graph& graph = graph_object<Graph>(handle);
    graph.destroy();
    for (Node* node : graph.nodes) node->work.memory.reset();
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* handle, cudaGraph_t graph,
                                 unsigned long long flags) {
  return api(__func__, [&] { instantiate(handle, graph_object<Graph>(graph), flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* handle, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return api(__func__, [&] {
    required(parameters).errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    instantiate(handle, graph_object<Graph>(graph), parameters->flags);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* handle, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(handle, graph, flags);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return api(__func__, [&] { required(flags) = graph_object<ExecutableGraph>(executable).flags; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return api(__func__, [&] {
    ExecutableGraph& executable = graph_object<ExecutableGraph>(handle);
    executable.destroy();
    executable.schedule = {};
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&] {
    graph_object<ExecutableGraph>(executable);
    stream_of(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&] {
    ExecutableGraph& executable = graph_object<ExecutableGraph>(handle);
    Stream& stream = stream_of(stream_handle);
    if (stream.capture != nullptr)
      break_capture(*stream.capture, "capture-forbidden", cudaErrorStreamCaptureUnsupported);
    check_memory_nodes(executable);
    join(take_turn(stream), executable.last_run);
    stream.clock = executable.last_run = executable.schedule.run(stream.clock);
  });
}

/// Programs try this and instantiate again if it fails, so its failure is no finding.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  return api(__func__, [&] {
    Schedule& schedule = graph_object<ExecutableGraph>(handle).schedule;
    const Schedule fresh(graph_object<Graph>(graph));
    required(info) = {compare_shapes(schedule, fresh), nullptr, nullptr};
    if (info->result != cudaGraphExecUpdateSuccess) throw Failure{cudaErrorGraphExecUpdateFailure};
    for (size_t i = 0; i < fresh.steps.size(); ++i) schedule.steps[i].work = fresh.steps[i].work;
  });
}

}  // extern "C"
