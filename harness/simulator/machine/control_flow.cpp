#include "simulator/machine/control_flow.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

using Blocks = std::vector<std::uint32_t>;

struct BasicBlock {
  std::uint32_t begin = 0, end = 0;
  Blocks successors, predecessors;
  bool leaves = false;
};

std::vector<BasicBlock> find_blocks(std::vector<Instruction>& code) {
  std::vector<bool> starts(code.size() + 1);
  starts[0] = true;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (code[pc].flow != Flow::next) starts[pc + 1] = true;
    for (const std::uint32_t target : code[pc].targets) starts[target] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<std::uint32_t> block_of(code.size());
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (starts[pc]) blocks.push_back({.begin = pc});
    blocks.back().end = pc + 1;
    block_of[pc] = blocks.size() - 1;
    code[pc].basic_block = blocks.back().begin;
  }
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    BasicBlock& block = blocks[index];
    const Instruction& last = code[block.end - 1];
    for (const std::uint32_t target : last.targets) block.successors.push_back(block_of[target]);
    if (last.flow == Flow::next || last.guarded) block.successors.push_back(index + 1);
    block.leaves = last.flow == Flow::leave;
    for (const std::uint32_t next : block.successors) blocks[next].predecessors.push_back(index);
  }
  return blocks;
}

/// Orders blocks so that each follows all that lead to it, back edges aside, and so that a loop's
/// whole body comes before what follows the loop: components in topological order, recursively.
class BlockOrder {
 public:
  explicit BlockOrder(const std::vector<BasicBlock>& blocks)
      : blocks_(blocks), group_(blocks.size(), 0), visited_(blocks.size(), false) {
    arrange(0, 0, 0);
  }

  Blocks order;
  std::vector<Blocks> loops;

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
      if (component.size() > 1 || std::ranges::count(blocks_[*root].successors, *root) > 0)
        loops.push_back(component);
      if (component.size() == 1 || depth == deepest_loop) {
        order.insert(order.end(), component.begin(), component.end());
        continue;
      }
      for (const std::uint32_t block : component) visited_[block] = false;
      arrange(*root, groups_, depth + 1);
    }
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<std::uint32_t> group_;
  std::vector<bool> visited_;
  std::uint32_t groups_ = 0;
};

bool is_work(const Instruction& instruction) {
  return instruction.flow == Flow::next && instruction.opcode->base() != "mov";
}

/// Every thread passes a block that no edge jumps over.
std::uint32_t find_last_common_rank(const std::vector<Instruction>& code,
                                    const std::vector<BasicBlock>& blocks, const Blocks& order) {
  std::uint32_t last = 0, furthest = 0;
  for (const std::uint32_t index : order) {
    const BasicBlock& block = blocks[index];
    if (code[block.begin].rank >= furthest)
      for (std::uint32_t pc = block.begin; pc < block.end; ++pc)
        if (is_work(code[pc])) last = code[pc].rank;
    if (block.leaves) break;
    for (const std::uint32_t next : block.successors)
      furthest = std::max(furthest, code[blocks[next].begin].rank);
  }
  return last;
}

/// Whether the value that `load` reads decides when the loop ends.
bool ends_loop(const Instruction& load, const std::vector<Instruction>& code,
               const std::vector<BasicBlock>& blocks, const Blocks& loop) {
  std::set<std::uint32_t> derived;
  for (const Slot slot : load.results) derived.insert(slot.index);
  const auto is_derived = [&](Slot slot) {
    return !slot.is_constant && derived.contains(slot.index);
  };
  for (std::size_t known = 0; known != derived.size();) {
    known = derived.size();
    for (const std::uint32_t index : loop)
      for (std::uint32_t pc = blocks[index].begin; pc < blocks[index].end; ++pc)
        if (std::ranges::any_of(code[pc].sources, is_derived))
          for (const Slot slot : code[pc].results) derived.insert(slot.index);
  }
  return std::ranges::any_of(loop, [&](std::uint32_t index) {
    const Instruction& last = code[blocks[index].end - 1];
    return last.guarded && is_derived(last.guard) &&
           std::ranges::any_of(blocks[index].successors, [&](std::uint32_t next) {
             return std::ranges::count(loop, next) == 0;
           });
  });
}

/// Whether a thread at `pc` has nothing left to do but return.
bool only_returns(const std::vector<Instruction>& code, std::uint32_t pc) {
  while (!code[pc].guarded && !is_work(code[pc])) {
    if (code[pc].flow == Flow::leave) return code[pc].opcode->base() == "ret";
    if (code[pc].flow == Flow::next)
      ++pc;
    else if (code[pc].targets.size() == 1 && code[pc].targets[0] > pc)
      pc = code[pc].targets[0];
    else
      break;
  }
  return false;
}

}  // namespace

void mark_bail_outs(Function& kernel) {
  std::vector<Instruction>& code = kernel.code;
  const auto barrier = std::ranges::find_if(code, [](const Instruction& instruction) {
    return instruction.opcode->is_any({"bar", "barrier"}) && !instruction.opcode->has("warp");
  });
  if (barrier == code.end()) return;
  for (auto jump = code.begin(); jump != barrier; ++jump)
    if (jump->targets.size() == 1 && jump->sources.empty() && only_returns(code, jump->targets[0]))
      make_bail_out(*jump);
}

void analyse_control_flow(Function& function) {
  std::vector<Instruction>& code = function.code;
  const std::vector<BasicBlock> blocks = find_blocks(code);
  const BlockOrder ordered(blocks);

  std::uint32_t rank = 0;
  for (const std::uint32_t index : ordered.order)
    for (std::uint32_t pc = blocks[index].begin; pc < blocks[index].end; ++pc)
      code[pc].rank = ++rank;
  function.last_common_rank = find_last_common_rank(code, blocks, ordered.order);

  for (const Blocks& loop : ordered.loops)
    for (const std::uint32_t index : loop)
      for (std::uint32_t pc = blocks[index].begin; pc < blocks[index].end; ++pc)
        if (code[pc].ordering.is_volatile && ends_loop(code[pc], code, blocks, loop))
          code[pc].ordering.strong = true;
}

}  // namespace kata::sim
