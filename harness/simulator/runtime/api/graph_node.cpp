/// @file
/// Building a graph node by node, and changing its nodes.
#include "simulator/runtime/graph.hpp"
#include "simulator/runtime/graph_memory.hpp"
#include "simulator/runtime/kernel_nodes.hpp"
#include "simulator/runtime/transfers.hpp"

using namespace kata::sim::runtime;

namespace {

Work node_work(const cudaKernelNodeParams& kernel, bool cooperative = false,
               const kata::sim::Dim3& cluster = {}) {
  if (kernel.extra != nullptr) unsupported("kernel arguments packed in `extra`");
  return kernel_node_work(
      kernel.func, {kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes, cooperative, cluster},
      kernel.kernelParams);
}

Work node_work(const cudaMemcpy3DParms& copy) {
  Work work = copy_work(copy_3d(copy));
  work.parameters = copy;
  return work;
}

Work node_work(const cudaMemsetParams& fill) {
  const size_t size = fill.elementSize;
  check_argument(size == 1 || size == 2 || size == 4, "elementSize", size);
  return fill_work({{fill.dst, fill.pitch},
                    {fill.width * size, fill.height, 1, fill.height > 1},
                    fill.value,
                    size});
}

Work node_work(const cudaHostNodeParams& host) { return host_node_work(host); }

void replace(Work& work, const Work& replacement) {
  if (work.type != replacement.type) misuse("node-type").refuse(cudaErrorInvalidValue);
  work = replacement;
}

Schedule::Step& step_of(cudaGraphExec_t executable, cudaGraphNode_t handle) {
  const Node* node = &graph_object<Node>(handle);
  for (Schedule::Step& step : graph_object<ExecutableGraph>(executable).schedule.steps)
    if (step.node == node) return step;
  misuse("node-of-other-graph").refuse(cudaErrorInvalidValue);
}

template <typename Parameters>
const Parameters& parameters_of(cudaGraphNode_t node, cudaGraphNodeType type) {
  const Work& work = graph_object<Node>(node).work;
  if (work.type != type) misuse("node-type").refuse(cudaErrorInvalidValue);
  if (!work.parameters.has_value()) unsupported("the parameters of a library's node");
  return std::any_cast<const Parameters&>(work.parameters);
}

Work child_work(cudaGraph_t handle) {
  const Graph& child = graph_object<Graph>(handle);
  forbid_memory_nodes(child);
  return child_graph_work(Schedule(child));
}

Node& kernel_node(cudaGraphNode_t handle) {
  Node& node = graph_object<Node>(handle);
  if (node.work.type != cudaGraphNodeTypeKernel) misuse("node-type").refuse(cudaErrorInvalidValue);
  return node;
}

const KernelCall& kernel_call_of(cudaGraphNode_t node) {
  return *parameters_of<std::shared_ptr<KernelCall>>(node, cudaGraphNodeTypeKernel);
}

/// A node stays cooperative, or in clusters, when it is given other parameters.
void replace(Work& work, const cudaKernelNodeParams& kernel) {
  const auto* old = std::any_cast<std::shared_ptr<KernelCall>>(&work.parameters);
  replace(work, old ? node_work(kernel, (*old)->cooperative, (*old)->cluster) : node_work(kernel));
}

template <typename Parameters>
void replace(Work& work, const Parameters& parameters) {
  replace(work, node_work(parameters));
}

#if CUDART_VERSION >= 12020
Work work_of_any_node(cudaGraphNodeParams& node) {
  const auto& kernel = node.kernel;
  const auto& fill = node.memset;
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      return node_work(cudaKernelNodeParams{kernel.func, kernel.gridDim, kernel.blockDim,
                                            kernel.sharedMemBytes, kernel.kernelParams,
                                            kernel.extra});
    case cudaGraphNodeTypeMemcpy:
      return node_work(node.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return node_work(cudaMemsetParams{fill.dst, fill.pitch, fill.value, fill.elementSize,
                                        fill.width, fill.height});
    case cudaGraphNodeTypeHost:
      return node_work(cudaHostNodeParams{node.host.fn, node.host.userData});
    case cudaGraphNodeTypeGraph:
#if CUDART_VERSION >= 12090
      if (node.graph.ownership == cudaGraphChildGraphOwnershipMove)
        unsupported("moving a graph into another");
#endif
      return child_work(node.graph.graph);
    case cudaGraphNodeTypeEmpty:
      return {};
    case cudaGraphNodeTypeWaitEvent:
      return event_wait_work(resolve<Event>(node.eventWait.event));
    case cudaGraphNodeTypeEventRecord:
      return event_record_work(resolve<Event>(node.eventRecord.event));
    case cudaGraphNodeTypeMemAlloc:
      return allocation_work(node.alloc.poolProps, node.alloc.bytesize, node.alloc.dptr);
    case cudaGraphNodeTypeMemFree:
      return free_work(node.free.dptr);
    default:
      unsupported("conditional nodes and external semaphores");
  }
}
#endif

}  // namespace

extern "C" {

/// The three calls that each kind of node has: add one, change it, and change its executable copy.
#define KATA_NODE_CALLS(Kind, Parameters)                                                       \
  cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t* node, cudaGraph_t graph,                \
                                       const cudaGraphNode_t* after, size_t count,              \
                                       const Parameters* p) {                                   \
    return api(__func__, [&] { add_node(node, graph, after, count, node_work(required(p))); }); \
  }                                                                                             \
  cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node, const Parameters* p) {       \
    return api(__func__, [&] { replace(graph_object<Node>(node).work, required(p)); });         \
  }                                                                                             \
  cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,   \
                                                 const Parameters* p) {                         \
    return api(__func__, [&] { replace(step_of(graph, node).work, required(p)); });             \
  }

KATA_NODE_CALLS(Kernel, cudaKernelNodeParams)
KATA_NODE_CALLS(Memcpy, cudaMemcpy3DParms)
KATA_NODE_CALLS(Memset, cudaMemsetParams)
KATA_NODE_CALLS(Host, cudaHostNodeParams)
#undef KATA_NODE_CALLS

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    add_node(node, graph, after, count, copy_work({{to}, {from}, {bytes}, kind}));
  });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    add_node(node, graph, after, count, copy_work(to_symbol(symbol, from, bytes, offset, kind)));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return api(__func__, [&] {
    add_node(node, graph, after, count, copy_work(from_symbol(to, symbol, bytes, offset, kind)));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    replace(graph_object<Node>(node).work, copy_work({{to}, {from}, {bytes}, kind}));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t graph, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return api(__func__, [&] {
    replace(step_of(graph, node).work, copy_work({{to}, {from}, {bytes}, kind}));
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return api(__func__, [&] { add_node(node, graph, after, count, {}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return api(__func__, [&] { add_node(node, graph, after, count, child_work(child)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return api(__func__, [&] {
    add_node(node, graph, after, count, event_record_work(resolve<Event>(event)));
  });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return api(__func__,
             [&] { add_node(node, graph, after, count, event_wait_work(resolve<Event>(event))); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* p) {
  return api(__func__, [&] {
    required(p);
    add_node(node, graph, after, count, allocation_work(p->poolProps, p->bytesize, p->dptr));
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return api(__func__, [&] { add_node(node, graph, after, count, free_work(pointer)); });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             KATA_EDGE_DATA(const cudaGraphEdgeData*) size_t count,
                             cudaGraphNodeParams* p) {
  return api(__func__, [&] { add_node(node, graph, after, count, work_of_any_node(required(p))); });
}
#endif

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* p) {
  return api(__func__, [&] { required(p) = kernel_call_of(node).parameters; });
}

#define KATA_NODE_GETTER(Kind, Parameters)                                                       \
  cudaError_t cudaGraph##Kind##NodeGetParams(cudaGraphNode_t node,                               \
                                             std::add_pointer_t<Parameters> p) {                 \
    return api(__func__,                                                                         \
               [&] { required(p) = parameters_of<Parameters>(node, cudaGraphNodeType##Kind); }); \
  }

KATA_NODE_GETTER(Memcpy, cudaMemcpy3DParms)
KATA_NODE_GETTER(Memset, cudaMemsetParams)
KATA_NODE_GETTER(Host, cudaHostNodeParams)
KATA_NODE_GETTER(MemAlloc, cudaMemAllocNodeParams)
#undef KATA_NODE_GETTER

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return api(__func__, [&] {
    required(static_cast<void**>(pointer)) = parameters_of<void*>(node, cudaGraphNodeTypeMemFree);
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  return api(__func__, [&] {
    Node& node = kernel_node(handle);
    if (id != cudaLaunchAttributeCooperative) return node.hints.set(id, required(value));
    const KernelCall& call = kernel_call_of(handle);
    node.work = node_work(call.parameters, required(value).cooperative != 0, call.cluster);
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue* value) {
  return api(__func__, [&] {
    if (id == cudaLaunchAttributeCooperative) {
      required(value).cooperative = kernel_call_of(node).cooperative;
    } else {
      required(value) = kernel_node(node).hints.get(id);
    }
  });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return api(__func__, [&] { kernel_node(to).hints = kernel_node(from).hints; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return api(__func__, [&] { required(enabled) = step_of(graph, node).enabled; });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api(__func__, [&] { required(type) = graph_object<Node>(node).work.type; });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node, unsigned enabled) {
  return api(__func__, [&] { step_of(graph, node).enabled = enabled != 0; });
}

}  // extern "C"
