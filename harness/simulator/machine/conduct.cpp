#include "simulator/machine/conduct.hpp"

#include <algorithm>
#include <map>

namespace kata::sim {
namespace {

Distance reach_of_order(const Function& function, const Instruction& instruction) {
  if (instruction.effects.orders != Distance::lanes) return instruction.effects.orders;
  const Slot mask = instruction.sources.back();
  const bool names_all = mask.is_constant && function.constants[mask.index].low[0] == all_lanes;
  return names_all ? Distance::none : Distance::lanes;
}

/// `is_running` has the functions visited so far.
bool calls_itself(const Function& function, std::map<const Function*, bool>& is_running) {
  const auto [entry, added] = is_running.try_emplace(&function, true);
  if (!added) return entry->second;
  const bool found = std::ranges::any_of(function.code, [&](const Instruction& instruction) {
    const Function* callee =
        instruction.role == Role::call ? instruction.as<Call>().callee : nullptr;
    return callee != nullptr && calls_itself(*callee, is_running);
  });
  entry->second = false;
  return found;
}

}  // namespace

Conduct conduct_of(std::span<const Function* const> functions) {
  std::map<const Function*, bool> is_running;
  Conduct conduct{.recurses = calls_itself(*functions[0], is_running)};
  for (const Function* function : functions) {
    for (const Instruction& instruction : function->code) {
      const MemoryOperand& memory = instruction.memory;
      conduct.orders = std::max(conduct.orders, reach_of_order(*function, instruction));
      conduct.repeatable &= !instruction.effects.unrepeatable;
      conduct.calls_runtime |= instruction.effects.calls_runtime;
      conduct.has_read_only_load |= instruction.opcode->has("nc");
      conduct.has_acquire_fence |=
          instruction.opcode->base() == "fence" && instruction.opcode->has("acquire");
      conduct.is_asynchronous |= instruction.effects.asynchronous;
      conduct.talks |= memory.ordering.signals() && !instruction.results.empty() &&
                       memory.space != Space::shared;
      conduct.has_vector_access |=
          (instruction.opcode->has("v2") || instruction.opcode->has("v4")) &&
          memory.space != Space::local && memory.space != Space::param;
    }
  }
  return conduct;
}

}  // namespace kata::sim
