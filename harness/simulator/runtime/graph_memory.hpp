/// @file
/// Memory that a graph allocates. Its address is fixed when the node is made, and it exists from
/// each run of that node until it is freed. In between, its region counts as freed.
#pragma once

#include <cstdint>
#include <memory>

#include "simulator/runtime/graph.hpp"

namespace kata::sim::runtime {

/// It lasts while it is allocated, or while a graph has a node that is about it.
class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  explicit GraphMemory(Region& region);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// Leaves it never written. If it was allocated, it is freed first.
  void allocate(const OperationPtr& operation);
  void free();

  Region& region;
  std::vector<const Node*> nodes;  ///< The one that allocates it, and then those that free it.

 private:
  std::shared_ptr<GraphMemory> while_allocated_;
};

/// Null for any other memory.
GraphMemory* graph_memory_of(const Region& region);

/// The work of an allocation node, whose address it gives in `pointer`, and of a free node.
Work allocation_work(const cudaMemPoolProps& pool, std::size_t size, void*& pointer);
Work free_work(void* pointer);

/// Notes a new node that allocates or frees. A second free is reported, unless both are in other
/// graphs than the allocation and than each other.
void note_memory_node(const Node& node);

/// Reports a launch that would allocate what is still allocated, or free what is not.
void check_memory_nodes(const ExecutableGraph& executable);

/// Reports the current call if the graph allocates or frees.
void forbid_memory_nodes(const Graph& graph);

/// Makes the current device's graph memory ordinary, for a reset to free.
void drop_graph_memory();

/// What a device has set aside for its graphs, in bytes. It grows in chunks, until it is trimmed.
struct GraphPool {
  std::uint64_t allocated = 0, reserved = 0, most_used = 0, most_reserved = 0;

  void take(std::uint64_t bytes);
  void trim();
};

GraphPool& graph_pool(int ordinal);

}  // namespace kata::sim::runtime
