// Unoptimised PTX has a register for every value, and a warp's would not fit in the host's cache.

#include <algorithm>
#include <numeric>
#include <queue>
#include <set>

#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"

namespace kata::sim {
namespace {

using Indices = std::set<std::uint32_t>;

void rename_registers(Body& body, const std::vector<std::uint32_t>& names) {
  const auto rename = [&](Slot& slot) { slot.index = names[slot.index]; };
  for (Instruction& instruction : body.code) {
    for_reads(instruction, rename);
    std::ranges::for_each(instruction.results, rename);
  }
}

/// The moves that need not happen. One that reads an unset variable must: its line is the witness.
std::vector<std::uint32_t> find_idle_moves(const Body& body) {
  std::vector<bool> may_be_unset(body.registers);
  for (const Instruction& instruction : body.code)
    if (instruction.role == Role::undefine) may_be_unset[instruction.results[0].index] = true;
  std::vector<std::uint32_t> moves;
  for (std::uint32_t pc = 0; pc < body.code.size(); ++pc) {
    const Instruction& move = body.code[pc];
    if (move.role == Role::move && !move.guard && !move.sources[0].is_constant &&
        !may_be_unset[move.sources[0].index])
      moves.push_back(pc);
  }
  return moves;
}

/// For each register that `matters`, the others that live while it is written, or the reverse.
std::vector<Indices> find_rivals(const Body& body, const std::vector<bool>& matters) {
  const FlowGraph graph(body.code);
  const auto live_at_start = find_live_registers(body, graph);
  std::vector<Indices> rivals(body.registers);
  for (const BasicBlock& block : graph.blocks) {
    Indices live;
    const auto add = [&](std::uint32_t index) {
      if (matters[index]) live.insert(index);
    };
    for (const std::uint32_t next : block.successors)
      std::ranges::for_each(live_at_start[next], add);
    for (std::uint32_t pc = block.end; pc-- > block.begin;) {
      const Instruction& instruction = body.code[pc];
      // An instruction with several results may write one before it has read all its sources.
      if (instruction.results.size() > 1)
        for_reads(instruction, [&](Slot slot) { add(slot.index); });
      for (const Slot result : instruction.results) add(result.index);
      for (const Slot result : instruction.results) {
        if (!matters[result.index]) continue;
        for (const std::uint32_t other : live) {
          const bool is_copied =
              instruction.role == Role::move && instruction.sources[0] == Slot{other};
          if (other == result.index || is_copied) continue;
          rivals[result.index].insert(other);
          rivals[other].insert(result.index);
        }
      }
      if (!instruction.guard)
        for (const Slot result : instruction.results) live.erase(result.index);
      for_reads(instruction, [&](Slot slot) { add(slot.index); });
    }
  }
  return rivals;
}

/// In the order of ranks.
struct Lifetime {
  std::uint32_t first = nowhere, last = 0;

  void include(std::uint32_t time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

std::vector<Lifetime> find_lifetimes(const Body& body) {
  const FlowGraph graph(body.code);
  const auto live_at_start = find_live_registers(body, graph);
  std::vector<Lifetime> lifetimes(body.registers);
  std::uint32_t time = 0;
  for (const std::uint32_t index : graph.order) {
    const BasicBlock& block = graph.blocks[index];
    for (const std::uint32_t live : live_at_start[index]) lifetimes[live].include(time);
    for (std::uint32_t pc = block.begin; pc < block.end; ++pc, ++time) {
      for_reads(body.code[pc], [&](Slot slot) { lifetimes[slot.index].include(time); });
      for (const Slot slot : body.code[pc].results) lifetimes[slot.index].include(time);
    }
    for (const std::uint32_t next : block.successors)
      for (const std::uint32_t live : live_at_start[next]) lifetimes[live].include(time - 1);
  }
  return lifetimes;
}

}  // namespace

void coalesce_moves(Body& body) {
  const std::vector<std::uint32_t> moves = find_idle_moves(body);
  std::vector<bool> matters(body.registers);
  for (const std::uint32_t pc : moves)
    matters[body.code[pc].results[0].index] = matters[body.code[pc].sources[0].index] = true;
  std::vector<Indices> rivals = find_rivals(body, matters);
  std::vector<std::uint32_t> names(body.registers);
  std::iota(names.begin(), names.end(), 0);
  const auto name_of = [&](std::uint32_t index) {
    while (names[index] != index) index = names[index] = names[names[index]];
    return index;
  };
  std::vector<bool> is_idle(body.code.size());
  for (const std::uint32_t pc : moves) {
    const std::uint32_t to = name_of(body.code[pc].results[0].index);
    const std::uint32_t from = name_of(body.code[pc].sources[0].index);
    if (std::ranges::any_of(rivals[from],
                            [&](std::uint32_t rival) { return name_of(rival) == to; }))
      continue;
    is_idle[pc] = true;
    if (from == to) continue;
    names[from] = to;
    rivals[to].merge(rivals[from]);
  }
  for (std::uint32_t index = 0; index < body.registers; ++index) names[index] = name_of(index);
  drop(body.code, [&](std::uint32_t pc) { return is_idle[pc]; });
  rename_registers(body, names);
}

std::uint32_t allocate_registers(Body& body, const std::vector<bool>& first) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(body);
  std::vector<std::uint32_t> by_birth(body.registers), names(body.registers);
  std::iota(by_birth.begin(), by_birth.end(), 0);
  std::ranges::stable_sort(by_birth, {},
                           [&](std::uint32_t index) { return lifetimes[index].first; });
  std::uint32_t used = 0;
  const auto allocate = [&](bool is_first) {
    using Tenancy = std::pair<std::uint32_t, std::uint32_t>;  // Its end, and the register.
    std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> occupied;
    std::vector<std::uint32_t> vacant;
    for (const std::uint32_t index : by_birth) {
      const Lifetime lifetime = lifetimes[index];
      if (lifetime.first == nowhere || (index < first.size() && first[index]) != is_first) continue;
      for (; !occupied.empty() && occupied.top().first < lifetime.first; occupied.pop())
        vacant.push_back(occupied.top().second);
      if (vacant.empty()) vacant.push_back(used++);
      occupied.emplace(lifetime.last, names[index] = vacant.back());
      vacant.pop_back();
    }
    return used;
  };
  const std::uint32_t lowest = allocate(true);
  body.registers = allocate(false);
  rename_registers(body, names);
  return lowest;
}

}  // namespace kata::sim
