#include "simulator/runtime/graph_memory.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/spans.hpp"

namespace kata::sim::runtime {
namespace {

struct GraphMemories : std::map<const Region*, GraphMemory*> {};

std::uint64_t in_whole_chunks(std::uint64_t bytes) {
  constexpr std::uint64_t chunk = 32 << 20;
  return (bytes + chunk - 1) / chunk * chunk;
}

/// Allocating and freeing count as writes, so that they race with any use that is not in between.
Span overwrite(const OperationPtr& operation, const Region& region) {
  const Span whole = locate("memory", {region.address, region.size});
  touch(operation, whole, true);
  return whole;
}

}  // namespace

GraphMemory::GraphMemory(Region& region) : region(region) {
  region.freed = true;
  global<GraphMemories>()[&region] = this;
}

GraphMemory::~GraphMemory() {
  if (global<GraphMemories>().erase(&region) == 0) return;
  const events::HostStack freed_at = region.freed_at;
  region.freed = false;
  release(region);
  region.freed_at = freed_at;
}

void GraphMemory::allocate(const OperationPtr& operation) {
  if (region.freed) graph_pool(region.device).take(region.size);
  while_allocated_ = shared_from_this();
  region.freed = false;
  region.freed_at.clear();
  set_state(overwrite(operation, region), byte_never_written);
}

void GraphMemory::free() {
  graph_pool(region.device).allocated -= region.size;
  region.freed = true;
  region.freed_at = this_call().where();
  const auto last_use = std::move(while_allocated_);
}

GraphMemory* graph_memory_of(const Region& region) {
  const auto found = global<GraphMemories>().find(&region);
  return found == global<GraphMemories>().end() ? nullptr : found->second;
}

Work allocation_work(const cudaMemPoolProps& pool, std::size_t size, void*& pointer) {
  check_argument(pool.allocType == cudaMemAllocationTypePinned, "allocType", pool.allocType);
  check_argument(pool.location.type != cudaMemLocationTypeInvalid, "location.type",
                 pool.location.type);
  check_argument(size > 0, "bytesize", size);
  if (pool.location.type != cudaMemLocationTypeDevice ||
      &device(pool.location.id) != &current_device())
    unsupported("a graph's allocation that is not on the current device");
  const auto memory = std::make_shared<GraphMemory>(allocate(size, Region::Kind::device));
  pointer = reinterpret_cast<void*>(memory->region.address);
  return {.type = cudaGraphNodeTypeMemAlloc,
          .run = [&memory = *memory](const OperationPtr& operation) { memory.allocate(operation); },
          .parameters = cudaMemAllocNodeParams{pool, nullptr, 0, size, pointer},
          .memory = memory};
}

Work free_work(void* pointer) {
  const Region* region = region_at(address_of(pointer));
  GraphMemory* memory = region != nullptr ? graph_memory_of(*region) : nullptr;
  if (memory == nullptr || region->address != address_of(pointer))
    misuse("graph-frees-other-memory").refuse(cudaErrorInvalidValue);
  return {.type = cudaGraphNodeTypeMemFree,
          .run =
              [memory](const OperationPtr& operation) {
                overwrite(operation, memory->region);
                memory->free();
              },
          .parameters = pointer,
          .memory = memory->shared_from_this()};
}

void note_memory_node(const Node& node) {
  GraphMemory& memory = *node.work.memory;
  for (const Node* other : memory.nodes) {
    if (other->work.type != cudaGraphNodeTypeMemFree) continue;
    const Graph* owner = memory.nodes.front()->graph;
    if (other->graph != node.graph && other->graph != owner && node.graph != owner) continue;
    misuse("graph-frees-twice")
        .at("first", other->work.where)
        .about(memory.region)
        .refuse(cudaErrorInvalidValue);
  }
  memory.nodes.push_back(&node);
}

void check_memory_nodes(const ExecutableGraph& executable) {
  const bool frees_first = (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  std::set<const Region*> own;
  for (const Schedule::Step& step : executable.schedule.steps) {
    if (!step.work.memory) continue;
    const Region& region = step.work.memory->region;
    const bool allocates = step.work.type == cudaGraphNodeTypeMemAlloc;
    if (allocates) own.insert(&region);
    if (graph_memory_of(region) == nullptr || (region.freed && !own.contains(&region)))
      Mistake("use-after-free", "graph-memory").about(region).refuse(cudaErrorInvalidValue);
    if (allocates && !region.freed && !frees_first)
      misuse("graph-memory-unfreed").about(region).refuse(cudaErrorInvalidValue);
  }
}

void forbid_memory_nodes(const Graph& graph) {
  for (const Node* node : graph.nodes)
    if (node->work.memory)
      misuse("graph-owns-memory").at("node", node->work.where).refuse(cudaErrorNotSupported);
}

void drop_graph_memory() {
  const int ordinal = this_thread().device;
  std::erase_if(global<GraphMemories>(), [&](const auto& entry) {
    Region& region = entry.second->region;
    if (region.device == ordinal) region.freed = false;
    return region.device == ordinal;
  });
  graph_pool(ordinal) = {};
}

void GraphPool::take(std::uint64_t bytes) {
  allocated += bytes;
  reserved = std::max(reserved, in_whole_chunks(allocated));
  most_used = std::max(most_used, reserved);
  most_reserved = std::max(most_reserved, reserved);
}

void GraphPool::trim() { reserved = in_whole_chunks(allocated); }

GraphPool& graph_pool(int ordinal) {
  device(ordinal);
  return global<std::array<GraphPool, max_devices>>()[ordinal];
}

}  // namespace kata::sim::runtime
