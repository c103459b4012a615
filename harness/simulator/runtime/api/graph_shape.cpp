/// @file
/// A graph's nodes and edges: listing, drawing, cloning and changing them.
#include <algorithm>
#include <cstdio>

#include "simulator/runtime/graph_memory.hpp"

using namespace kata::sim::runtime;

namespace {

/// With no array, the program asks only how many there are.
void list_nodes(const std::vector<Node*>& nodes, cudaGraphNode_t* out, size_t* count) {
  const size_t room = out == nullptr ? 0 : required(count);
  for (size_t i = 0; i < room; ++i)
    out[i] = i < nodes.size() ? reinterpret_cast<cudaGraphNode_t>(nodes[i]) : nullptr;
  required(count) = out == nullptr ? nodes.size() : std::min(room, nodes.size());
}

#if CUDART_VERSION >= 13000
void list_plain_edges(cudaGraphEdgeData* edges, const size_t* count) {
  if (edges != nullptr) std::fill_n(edges, required(count), cudaGraphEdgeData{});
}
#define KATA_LIST_EDGES() list_plain_edges(edges, count)
#else
#define KATA_LIST_EDGES()
#endif

void draw(const Graph& graph, std::FILE* file) {
  const Schedule schedule(graph);
  std::fputs("digraph {\n", file);
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    std::fprintf(file, "  %zu [label=\"%s\"];\n", i, schedule.steps[i].work.name.c_str());
    for (const size_t earlier : schedule.steps[i].after)
      std::fprintf(file, "  %zu -> %zu;\n", earlier, i);
  }
  std::fputs("}\n", file);
}

}  // namespace

extern "C" {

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

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              KATA_EDGE_DATA(cudaGraphEdgeData* edges) size_t* count) {
  return api(__func__, [&] {
    std::vector<Node*> earlier, later;
    for (Node* node : graph_object<Graph>(graph).nodes) {
      earlier.insert(earlier.end(), node->dependencies.begin(), node->dependencies.end());
      later.resize(earlier.size(), node);
    }
    size_t room = required(count);
    list_nodes(earlier, from, &room);
    list_nodes(later, to, count);
    KATA_LIST_EDGES();
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         KATA_EDGE_DATA(cudaGraphEdgeData* edges) size_t* count) {
  return api(__func__, [&] {
    list_nodes(graph_object<Node>(node).dependencies, nodes, count);
    KATA_LIST_EDGES();
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                           KATA_EDGE_DATA(cudaGraphEdgeData* edges) size_t* count) {
  return api(__func__, [&] {
    const Node& node = graph_object<Node>(handle);
    std::vector<Node*> later = node.graph->nodes;
    std::erase_if(later, [&](const Node* other) {
      return std::count(other->dependencies.begin(), other->dependencies.end(), &node) == 0;
    });
    list_nodes(later, nodes, count);
    KATA_LIST_EDGES();
  });
}

#undef KATA_LIST_EDGES

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
                                     KATA_EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__, [&] {
    graph_object<Graph>(graph);
    const std::vector<Node*> earlier = nodes_of(from, count), later = nodes_of(to, count);
    for (size_t i = 0; i < count; ++i) later[i]->dependencies.push_back(earlier[i]);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to,
                                        KATA_EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__, [&] {
    forbid_memory_nodes(graph_object<Graph>(graph));
    const std::vector<Node*> earlier = nodes_of(from, count), later = nodes_of(to, count);
    for (size_t i = 0; i < count; ++i)
      if (std::erase(later[i]->dependencies, earlier[i]) == 0)
        misuse("graph-edge").refuse(cudaErrorInvalidValue);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return api(__func__, [&] {
    Node& node = graph_object<Node>(handle);
    forbid_memory_nodes(*node.graph);
    std::erase(node.graph->nodes, &node);
    for (Node* other : node.graph->nodes) std::erase(other->dependencies, &node);
    node.destroy();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* handle, cudaGraph_t original) {
  return api(__func__, [&] {
    forbid_memory_nodes(graph_object<Graph>(original));
    Graph& clone = create<Graph>();
    for (const Schedule::Step& step : Schedule(graph_object<Graph>(original)).steps) {
      Node& node = clone.add(step.work, {});
      node.original = step.node;
      node.hints = step.node->hints;
      for (const size_t earlier : step.after) node.dependencies.push_back(clone.nodes[earlier]);
    }
    give(handle, clone);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* handle, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&] {
    for (Node* node : graph_object<Graph>(clone).nodes)
      if (node->original == &graph_object<Node>(original)) return give(handle, *node);
    throw Failure{cudaErrorInvalidValue};
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api(__func__, [&] {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(&required(path), "w"),
                                                               std::fclose);
    if (!file) throw Failure{cudaErrorOperatingSystem};
    draw(graph_object<Graph>(graph), file.get());
  });
}

}  // extern "C"
