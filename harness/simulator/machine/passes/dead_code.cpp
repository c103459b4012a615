// What is unset when a function begins, and what nothing needs.

#include <algorithm>

#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"

namespace kata::sim {

void unset_on_entry(Body& body, std::span<const LocalArea> areas) {
  remove_unreachable(body);
  const std::vector<std::uint32_t> unset = find_live_registers(body, FlowGraph(body.code))[0];
  rewrite(body.code,
          [&](std::uint32_t pc, Instruction& instruction, std::vector<Instruction>& out) {
            out.push_back(std::move(instruction));
            if (pc > 0) return;
            for (const std::uint32_t index : unset)
              out.push_back(beside(out[0], make_undefine({index})));
            for (const LocalArea& area : areas)
              out.push_back(beside(out[0], make_forget_locals(area)));
          });
}

void remove_dead_code(Body& body) {
  std::vector<Instruction>& code = body.code;
  const auto only_computes = [](const Instruction& instruction) {
    return instruction.is_pure() || instruction.role == Role::local_load;
  };
  std::vector<std::pair<std::uint32_t, std::uint32_t>> writers;
  std::vector<std::uint32_t> pending;
  std::vector<bool> is_needed(code.size()), is_read(body.registers);
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (only_computes(code[pc])) {
      for (const Slot slot : code[pc].results) writers.emplace_back(+slot.index, pc);
    } else {
      is_needed[pc] = true;
      pending.push_back(pc);
    }
  }
  std::ranges::sort(writers);
  while (!pending.empty()) {
    const Instruction& needed = code[pending.back()];
    pending.pop_back();
    for_reads(needed, [&](Slot slot) {
      if (is_read[slot.index]) return;
      is_read[slot.index] = true;
      for (auto writer = std::ranges::lower_bound(writers, std::pair(+slot.index + 0U, 0U));
           writer != writers.end() && writer->first == slot.index; ++writer) {
        if (!is_needed[writer->second]) pending.push_back(writer->second);
        is_needed[writer->second] = true;
      }
    });
  }
  for (Instruction& instruction : code)
    if (instruction.role == Role::atomic && !instruction.results.empty() &&
        !is_read[instruction.results[0].index])
      instruction.results.clear();
  drop(code, [&](std::uint32_t pc) { return !is_needed[pc]; });
}

}  // namespace kata::sim
