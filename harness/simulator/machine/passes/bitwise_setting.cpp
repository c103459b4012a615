// Only whole bytes are known to be set or not. `word |= bit` on an unset word is a bug if nothing
// ever clears the other bits, and is none in `if (on) word |= bit; else word &= ~bit;`.

#include <algorithm>
#include <bit>

#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/machine/update.hpp"

namespace kata::sim {
namespace {

bool is_own_logic(const Instruction& instruction, ByteFlow flow) {
  return instruction.role == Role::compute && !instruction.in_toolkit &&
         instruction.as<Computation>().byte_flow == flow &&
         instruction.as<Computation>().type.kind != ptx::Type::Kind::predicate;
}

bool is_atomic(const Instruction& instruction, const char* operation) {
  return instruction.role == Role::atomic && instruction.opcode->has(operation);
}

}  // namespace

void allow_bitwise_setting(Body& body) {
  const std::vector<std::uint32_t> definitions = find_sole_definitions(body);
  bool clears = false, clears_atomically = false, sets_atomically = false;
  for (const Instruction& instruction : body.code) {
    clears_atomically |= is_atomic(instruction, "and");
    sets_atomically |= is_atomic(instruction, "or");
    if (!is_own_logic(instruction, ByteFlow::mask)) continue;
    const int bytes = instruction.as<Computation>().type.bytes();
    clears |= std::ranges::any_of(instruction.sources, [&](Slot slot) {
      if (slot.is_constant)
        return std::has_single_bit(extend(~body.constants[slot.index], bytes, false));
      return definitions[slot.index] != nowhere &&
             body.code[definitions[slot.index]].opcode->base() == "not";
    });
  }
  for (Instruction& instruction : body.code) {
    if (clears && is_own_logic(instruction, ByteFlow::merge))
      instruction.as<Computation>().byte_flow = ByteFlow::set_bits;
    if (is_atomic(instruction, "and") || is_atomic(instruction, "or"))
      instruction.as<Update>().sets_bits |= clears_atomically && sets_atomically;
  }
}

}  // namespace kata::sim
