/// @file
/// The basic blocks and loops of a function, and what the passes need to ask of its code.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/machine/instruction.hpp"

namespace kata::sim {

constexpr std::uint32_t nowhere = UINT32_MAX;

struct BasicBlock {
  std::uint32_t begin = 0, end = 0;
  std::vector<std::uint32_t> successors, predecessors;
  std::uint32_t place = nowhere;  ///< In FlowGraph::order.
};

/// The places in FlowGraph::order from its head up to `end`.
struct Loop {
  std::uint32_t head = 0, end = 0;

  [[nodiscard]] bool contains(const BasicBlock& block) const {
    return block.place >= head && block.place < end;
  }
};

struct FlowGraph {
  explicit FlowGraph(const std::vector<Instruction>& code);

  /// Calls `visit(pc)` for the instructions of the blocks at these places.
  template <class Visit>
  void for_instructions(const Loop& places, Visit visit) const {
    for (std::uint32_t place = places.head; place < places.end; ++place)
      for (std::uint32_t pc = blocks[order[place]].begin; pc < blocks[order[place]].end; ++pc)
        visit(pc);
  }
  [[nodiscard]] Loop whole() const { return {0, static_cast<std::uint32_t>(order.size())}; }
  [[nodiscard]] const BasicBlock& block_at(std::uint32_t pc) const { return blocks[block_of[pc]]; }

  std::vector<BasicBlock> blocks;
  std::vector<std::uint32_t> block_of;  ///< For each instruction.
  /// The blocks that can be reached. Each follows all that lead to it, back edges aside, and a
  /// loop's whole body comes before what follows the loop.
  std::vector<std::uint32_t> order;
  std::vector<Loop> loops;  ///< Each before those inside it.
};

/// Calls `visit(slot)` for each register that the instruction reads.
template <class AnyInstruction, class Visit>
void for_reads(AnyInstruction& instruction, Visit visit) {
  if (instruction.guard && !instruction.guard->predicate.is_constant)
    visit(instruction.guard->predicate);
  for (auto& slot : instruction.sources)
    if (!slot.is_constant) visit(slot);
}

/// For each register, the one instruction that gives it its value in every thread that reads it.
/// `nowhere` if there are several, or if it may be read while it is unset.
std::vector<std::uint32_t> find_sole_definitions(const Body& body);

/// For each block, the registers whose values at its start may yet be read.
std::vector<std::vector<std::uint32_t>> find_live_registers(const Body& body,
                                                            const FlowGraph& graph);

/// Replaces each instruction by whatever `edit(pc, instruction, out)` appends to `out`. Jumps to it
/// then lead to the first of those, or to what follows.
template <class Edit>
void rewrite(std::vector<Instruction>& code, Edit edit) {
  std::vector<Instruction> out;
  out.reserve(code.size());
  std::vector<std::uint32_t> moved;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    moved.push_back(out.size());
    edit(pc, code[pc], out);
  }
  for (Instruction& instruction : out)
    for (std::uint32_t& target : instruction.targets) target = moved[target];
  code = std::move(out);
}

/// Removes the instructions for which `is_dropped(pc)`, which must not look at the code.
template <class IsDropped>
void drop(std::vector<Instruction>& code, IsDropped is_dropped) {
  rewrite(code, [&](std::uint32_t pc, Instruction& instruction, std::vector<Instruction>& out) {
    if (!is_dropped(pc)) out.push_back(std::move(instruction));
  });
}

/// An instruction that the PTX does not have, shown at the same line as `neighbour`.
Instruction beside(const Instruction& neighbour, Instruction added);

}  // namespace kata::sim
