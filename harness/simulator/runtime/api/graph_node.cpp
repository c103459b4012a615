/// @file
/// Building a graph node by node, and changing its nodes.
#include <algorithm>

#include "simulator/runtime/graph.hpp"
#include "simulator/runtime/launches.hpp"
#include "simulator/runtime/transfers.hpp"

using namespace kata::sim::runtime;

namespace {

Work node_work(const cudaKernelNodeParams& kernel) {
  if (kernel.extra != nullptr) unsupported("kernel arguments packed in `extra`");
  return launch_work(kernel.func, {kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes},
                     kernel.kernelParams);
}

Work node_work(const cudaMemcpy3DParms& copy) { return copy_work(copy_3d(copy)); }

Work node_work(const cudaMemsetParams& fill) {
  const size_t size = fill.elementSize;
  check_argument(size == 1 || size == 2 || size == 4, "elementSize", size);
  return fill_work({{fill.dst, fill.pitch},
                    {fill.width * size, fill.height, 1, fill.height > 1},
                    fill.value,
                    size});
}

Work node_work(const cudaHostNodeParams& host) {
  required(host.fn);
  return host_function_work([host] { host.fn(host.userData); });
}

void add_node(cudaGraphNode_t* handle, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
              size_t count, const Work& work) {
  std::vector<Node*> after(count);
  for (Node*& node : after) node = &graph_object<Node>(required(dependencies++));
  give(handle, graph_object<Graph>(graph).add(work, after));
}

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

/// With no array, the program asks only how many there are.
void list_nodes(const std::vector<Node*>& nodes, cudaGraphNode_t* out, size_t* count) {
  const size_t room = out == nullptr ? 0 : required(count);
  for (size_t i = 0; i < room; ++i)
    out[i] = i < nodes.size() ? reinterpret_cast<cudaGraphNode_t>(nodes[i]) : nullptr;
  required(count) = out == nullptr ? nodes.size() : std::min(room, nodes.size());
}

cudaError_t add_dependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                             const cudaGraphNode_t* to, size_t count) {
  return api("cudaGraphAddDependencies", [&] {
    graph_object<Graph>(graph);
    for (size_t i = 0; i < count; ++i) {
      Node& earlier = graph_object<Node>(required(from++));
      graph_object<Node>(required(to++)).dependencies.push_back(&earlier);
    }
  });
}

}  // namespace

extern "C" {

/// The three calls that each kind of node has: add one, change it, and change its executable copy.
#define KATA_NODE_CALLS(Kind, Parameters)                                                          \
  cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t* node, cudaGraph_t graph,                   \
                                       const cudaGraphNode_t* after, size_t count,                 \
                                       const Parameters* p) {                                      \
    return api(__func__, [&] { add_node(node, graph, after, count, node_work(required(p))); });    \
  }                                                                                                \
  cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node, const Parameters* p) {          \
    return api(__func__, [&] { replace(graph_object<Node>(node).work, node_work(required(p))); }); \
  }                                                                                                \
  cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,      \
                                                 const Parameters* p) {                            \
    return api(__func__, [&] { replace(step_of(graph, node).work, node_work(required(p))); });     \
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
  return api(__func__, [&] {
    add_node(node, graph, after, count, child_graph_work(Schedule(graph_object<Graph>(child))));
  });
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

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                     size_t count) {
  return add_dependencies(graph, from, to, count);
}
#else
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  return add_dependencies(graph, from, to, count);
}
#endif

cudaError_t cudaGraphClone(cudaGraph_t* handle, cudaGraph_t original) {
  return api(__func__, [&] {
    Graph& clone = create<Graph>();
    for (const Schedule::Step& step : Schedule(graph_object<Graph>(original)).steps) {
      Node& node = clone.add(step.work, {});
      for (const size_t earlier : step.after) node.dependencies.push_back(clone.nodes[earlier]);
    }
    give(handle, clone);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&] { list_nodes(graph_object<Graph>(graph).nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&] {
    std::vector<Node*> roots = graph_object<Graph>(graph).nodes;
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    list_nodes(roots, nodes, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api(__func__, [&] { required(type) = graph_object<Node>(node).work.type; });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node, unsigned enabled) {
  return api(__func__, [&] { step_of(graph, node).enabled = enabled != 0; });
}

}  // extern "C"
