/// @file
/// Graphs of work, and their executable copies.
#pragma once

#include <vector>

#include "simulator/runtime/events.hpp"

/// CUDA 13 gave several calls a parameter for the data of edges. Ours are all plain ones.
#if CUDART_VERSION >= 13000
#define KATA_EDGE_DATA(parameter) parameter,
#else
#define KATA_EDGE_DATA(parameter)
#endif

namespace kata::sim::runtime {

struct ExecutableGraph;
struct Graph;

struct Node : Handle {
  static constexpr const char* noun = "graph node";

  Work work;
  std::vector<Node*> dependencies;
  Graph* graph = nullptr;
  Hints hints;
  const Node* original = nullptr;  ///< In a clone, the node that it was made from.
};

struct Graph : Handle {
  static constexpr const char* noun = "graph";

  std::vector<Node*> nodes;
  const ExecutableGraph* instance = nullptr;  ///< The latest.

  Node& add(const Work& work, const std::vector<Node*>& dependencies);
};

/// A graph's nodes as they were at one moment, each after those that it depends on.
class Schedule {
 public:
  struct Step {
    const Node* node = nullptr;
    Work work;
    std::vector<std::size_t> after;  ///< Earlier steps.
    bool enabled = true;
  };

  Schedule() = default;
  /// A cycle is reported.
  explicit Schedule(const Graph& graph);

  /// Runs every step after `start`, branches unordered, and returns the clock at the end.
  [[nodiscard]] Clock run(const Clock& start) const;

  std::vector<Step> steps;
};

struct ExecutableGraph : Handle {
  static constexpr const char* noun = "executable graph";

  Schedule schedule;
  unsigned long long flags = 0;
  Clock last_run;  ///< Its launches never overlap.
};

/// The graph calls answer a bad handle with cudaErrorInvalidValue.
template <typename Object>
Object& graph_object(void* handle) {
  return resolve<Object>(handle, cudaErrorInvalidValue);
}

std::vector<Node*> nodes_of(const cudaGraphNode_t* handles, std::size_t count);

/// Adds a node after `count` others, and hands it to the program.
void add_node(cudaGraphNode_t* handle, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
              std::size_t count, const Work& work);

/// Work that only a graph can hold.
Work event_record_work(Event& event);
Work event_wait_work(const Event& event);
Work child_graph_work(const Schedule& child);

}  // namespace kata::sim::runtime
