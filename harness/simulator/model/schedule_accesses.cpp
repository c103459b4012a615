// How ptxas arranges a function's loads, stores and atomics.

#include <algorithm>
#include <array>
#include <set>

#include "simulator/model/dataflow.hpp"

namespace kata::sim {
namespace {

/// Accesses at different offsets from one register do not alias.
void find_free_loads(Dataflow& flow) {
  std::array<std::optional<std::string_view>, scheduled_spaces> stored_at;
  for (std::size_t at = 0; at < flow.code.size(); ++at) {
    const std::string_view base = flow.base_register(at);
    auto& stored = stored_at[flow.code[at].space];
    if (flow.code[at].kind == Scheduled::Kind::jump) stored_at = {};
    if (flow.code[at].kind == Scheduled::Kind::store)
      stored = !stored || stored == base ? base : "";
    if (flow.code[at].kind == Scheduled::Kind::load)
      flow.code[at].passes_stores |= stored == base && !flow.opcode(at).has("volatile");
  }
}

/// Those on integers at an address that all lanes provably share, and counting in shared memory.
void find_joined_atomics(Dataflow& flow) {
  for (std::size_t at = 0; at < flow.code.size(); ++at) {
    const ptx::Opcode& own = flow.opcode(at);
    if (!own.is_any({"atom", "red"})) continue;
    flow.code[at].is_read =
        !flow.code[at].results.empty() && !flow.uses[flow.code[at].results[0]].readers.empty();
    if (is_floating(own) || own.has("cas") || own.has("exch")) continue;
    const ptx::Statement& statement = flow.function.statements[at];
    const Dataflow::Uses* base = flow.uses_of(flow.base_register(at));
    const ptx::Operand& value = statement.operands.back();
    flow.code[at].joins_lanes = base == nullptr || !base->varies ||
                                (own.has("shared") && own.has("add") && !flow.code[at].is_read &&
                                 value.name.empty() && value.value == 1);
  }
}

/// What a loop takes in stays in registers, which its loads then cannot have. A value that the
/// lanes share has a register of another kind.
void hold_registers(Dataflow& flow, const Dataflow::Loop& loop) {
  const auto [first, branch] = loop;
  std::set<std::uint32_t> held;
  for (std::size_t at = first; at < branch; ++at)
    for (const std::uint32_t source : flow.code[at].sources)
      if (flow.uses[source].varies && flow.uses[source].writers[0] < first) held.insert(source);
  std::uint32_t words = 0;
  for (const std::uint32_t number : held)
    words += flow.code[flow.uses[number].writers[0]].result_words;
  for (std::size_t at = first; at < branch; ++at)
    flow.code[at].held_words = std::max(flow.code[at].held_words, words);
}

/// Working its address out takes a register too, unless the loop holds that already.
void find_own_address(Dataflow& flow, std::size_t at) {
  const Dataflow::Uses* base = flow.uses_of(flow.base_register(at));
  if (flow.code[at].kind != Scheduled::Kind::load || flow.code[at].held_words == 0 ||
      base == nullptr || !base->varies)
    return;
  const auto innermost =
      std::ranges::find_if(flow.loops, [&](const Dataflow::Loop& loop) { return loop.holds(at); });
  if (base->writers.back() < innermost->first) return;
  const auto loads = [&](std::size_t user) {
    return flow.code[user].kind == Scheduled::Kind::load;
  };
  flow.code[at].has_own_address = std::ranges::count_if(base->readers, loads) == 1;
}

}  // namespace

void plan_accesses(Dataflow& flow) {
  find_free_loads(flow);
  find_joined_atomics(flow);
  for (const Dataflow::Loop& loop : flow.loops) hold_registers(flow, loop);
  for (std::size_t at = 0; at < flow.code.size(); ++at) find_own_address(flow, at);
}

}  // namespace kata::sim
