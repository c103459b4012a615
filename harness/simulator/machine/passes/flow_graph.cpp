#include "simulator/machine/passes/flow_graph.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

using Blocks = std::vector<std::uint32_t>;

/// Strongly connected components in topological order, recursively.
class BlockOrder {
 public:
  explicit BlockOrder(const std::vector<BasicBlock>& blocks)
      : blocks_(blocks), group_(blocks.size(), 0), visited_(blocks.size(), false) {
    arrange(0, 0, 0);
  }

  Blocks order;
  std::vector<Loop> loops;

 private:
  static constexpr int deepest_loop = 64;

  Blocks postorder(std::uint32_t head, std::uint32_t group) {
    Blocks finished;
    std::vector<std::pair<std::uint32_t, std::size_t>> stack{{head, 0}};
    visited_[head] = true;
    while (!stack.empty()) {
      const auto [block, edge] = stack.back();
      const Blocks& successors = blocks_[block].successors;
      if (edge == successors.size()) {
        finished.push_back(block);
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      const std::uint32_t next = successors[edge];
      if (group_[next] != group || visited_[next]) continue;
      visited_[next] = true;
      stack.emplace_back(next, 0);
    }
    return finished;
  }

  /// Moves the blocks that can reach `root` from `group` to a new group (Kosaraju's second pass).
  Blocks split_component(std::uint32_t root, std::uint32_t group) {
    Blocks component{root};
    group_[root] = ++groups_;
    for (std::size_t i = 0; i < component.size(); ++i) {
      for (const std::uint32_t previous : blocks_[component[i]].predecessors) {
        if (group_[previous] != group || !visited_[previous]) continue;
        group_[previous] = groups_;
        component.push_back(previous);
      }
    }
    return component;
  }

  void arrange(std::uint32_t head, std::uint32_t group, int depth) {
    const Blocks finished = postorder(head, group);
    group_[head] = ++groups_;  // Cuts the edges back to the head.
    order.push_back(head);
    for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
      if (group_[*root] != group) continue;
      const Blocks component = split_component(*root, group);
      const std::size_t loop = loops.size();
      const bool is_loop =
          component.size() > 1 || std::ranges::count(blocks_[*root].successors, *root) > 0;
      if (is_loop) loops.push_back({static_cast<std::uint32_t>(order.size())});
      if (component.size() == 1 || depth == deepest_loop) {
        order.insert(order.end(), component.begin(), component.end());
      } else {
        for (const std::uint32_t block : component) visited_[block] = false;
        arrange(*root, groups_, depth + 1);
      }
      if (is_loop) loops[loop].end = order.size();
    }
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<std::uint32_t> group_;
  std::vector<bool> visited_;
  std::uint32_t groups_ = 0;
};

}  // namespace

FlowGraph::FlowGraph(const std::vector<Instruction>& code) : block_of(code.size()) {
  std::vector<bool> starts(code.size() + 1);
  starts[0] = true;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (code[pc].flow != Flow::next) starts[pc + 1] = true;
    for (const std::uint32_t target : code[pc].targets) starts[target] = true;
  }
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (starts[pc]) blocks.push_back({.begin = pc});
    blocks.back().end = pc + 1;
    block_of[pc] = blocks.size() - 1;
  }
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    BasicBlock& block = blocks[index];
    const Instruction& last = code[block.end - 1];
    for (const std::uint32_t target : last.targets) block.successors.push_back(block_of[target]);
    if (last.flow == Flow::next || last.guard) block.successors.push_back(index + 1);
    for (const std::uint32_t next : block.successors) blocks[next].predecessors.push_back(index);
  }
  BlockOrder ordered(blocks);
  order = std::move(ordered.order);
  loops = std::move(ordered.loops);
  for (std::uint32_t place = 0; place < order.size(); ++place) blocks[order[place]].place = place;
}

std::vector<std::uint32_t> find_sole_definitions(const Body& body) {
  std::vector<std::uint32_t> definitions(body.registers, nowhere);
  std::vector<bool> is_written(body.registers);
  for (std::uint32_t pc = 0; pc < body.code.size(); ++pc) {
    const Instruction& instruction = body.code[pc];
    const bool gives_value = !instruction.guard && instruction.role != Role::undefine;
    for (const Slot slot : instruction.results) {
      definitions[slot.index] = gives_value && !is_written[slot.index] ? pc : nowhere;
      is_written[slot.index] = true;
    }
  }
  return definitions;
}

std::vector<Blocks> find_live_registers(const Body& body, const FlowGraph& graph) {
  // For each register, the blocks that read it before they write it, and those that write it.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> reads, writes;
  Blocks written_in(body.registers, nowhere);
  graph.for_instructions(graph.whole(), [&](std::uint32_t pc) {
    const std::uint32_t block = graph.block_of[pc];
    for_reads(body.code[pc], [&](Slot slot) {
      if (written_in[slot.index] != block) reads.emplace_back(+slot.index, block);
    });
    if (body.code[pc].guard) return;
    for (const Slot slot : body.code[pc].results) {
      written_in[slot.index] = block;
      writes.emplace_back(+slot.index, block);
    }
  });
  std::ranges::sort(reads);
  std::ranges::sort(writes);

  std::vector<Blocks> live(graph.blocks.size());
  Blocks writer_of(graph.blocks.size(), nowhere), pending;
  auto write = writes.begin();
  for (const auto& [index, reader] : reads) {
    for (; write != writes.end() && write->first <= index; ++write)
      writer_of[write->second] = write->first;
    for (pending = {reader}; !pending.empty();) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (!live[block].empty() && live[block].back() == index) continue;
      live[block].push_back(index);
      for (const std::uint32_t previous : graph.blocks[block].predecessors)
        if (writer_of[previous] != index) pending.push_back(previous);
    }
  }
  return live;
}

Instruction beside(const Instruction& neighbour, Instruction added) {
  added.synthetic = true;
  added.opcode = &synthetic_opcode();
  added.in_toolkit = neighbour.in_toolkit;
  added.whence = neighbour.whence;
  added.inlined_at = neighbour.inlined_at;
  return added;
}

}  // namespace kata::sim
