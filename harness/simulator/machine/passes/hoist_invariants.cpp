// Computes before a loop what is the same in all its rounds.

#include <algorithm>
#include <map>

#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"

namespace kata::sim {
namespace {

/// In instructions. A longer loop has too much that it seldom runs, and each value takes a
/// register.
constexpr std::uint32_t longest_loop = 600;

/// The jump by which every thread enters the loop, if there is just one.
std::uint32_t find_entrance(const std::vector<Instruction>& code, const FlowGraph& graph,
                            const Loop& loop) {
  std::vector<std::uint32_t> entrances;
  std::uint32_t length = 0;
  for (std::uint32_t place = loop.head; place < loop.end; ++place) {
    const BasicBlock& block = graph.blocks[graph.order[place]];
    length += block.end - block.begin;
    for (const std::uint32_t previous : block.predecessors)
      if (!loop.contains(graph.blocks[previous]))
        entrances.push_back(graph.blocks[previous].end - 1);
  }
  const bool suits = entrances.size() == 1 && code[entrances[0]].flow == Flow::jump;
  return suits && length <= longest_loop ? entrances[0] : nowhere;
}

}  // namespace

void hoist_invariants(Body& body) {
  const FlowGraph graph(body.code);
  std::vector<std::uint32_t> definitions = find_sole_definitions(body);
  std::vector<bool> is_hoisted(body.code.size());
  std::map<std::uint32_t, std::vector<Instruction>> before;
  for (const Loop& loop : graph.loops) {
    const std::uint32_t entrance = find_entrance(body.code, graph, loop);
    if (entrance == nowhere) continue;
    const auto is_invariant = [&](Slot slot) {
      return slot.is_constant || (definitions[slot.index] != nowhere &&
                                  !loop.contains(graph.block_at(definitions[slot.index])));
    };
    graph.for_instructions(loop, [&](std::uint32_t pc) {
      const Instruction& instruction = body.code[pc];
      if (!instruction.is_pure() || instruction.results.size() != 1 ||
          definitions[instruction.results[0].index] != pc ||
          !std::ranges::all_of(instruction.sources, is_invariant))
        return;
      definitions[instruction.results[0].index] = entrance;
      is_hoisted[pc] = true;
      before[entrance].push_back(instruction);
    });
  }
  rewrite(body.code,
          [&](std::uint32_t pc, Instruction& instruction, std::vector<Instruction>& out) {
            if (const auto hoisted = before.find(pc); hoisted != before.end())
              out.insert(out.end(), hoisted->second.begin(), hoisted->second.end());
            if (!is_hoisted[pc]) out.push_back(std::move(instruction));
          });
}

}  // namespace kata::sim
