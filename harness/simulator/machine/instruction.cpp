#include "simulator/machine/instruction.hpp"

#include <algorithm>

namespace kata::sim {

void Instruction::become(Instruction other) {
  other.guard = guard;
  other.synthetic = synthetic;
  other.in_toolkit = in_toolkit;
  other.opcode = opcode;
  other.whence = whence;
  other.inlined_at = inlined_at;
  *this = std::move(other);
}

const ptx::Opcode& synthetic_opcode() {
  static const ptx::Opcode& opcode = *new ptx::Opcode("mov.b64");
  return opcode;
}

bool Signature::suits(const Signature& callee) const {
  const auto alike = [](const std::vector<Parameter>& a, const std::vector<Parameter>& b) {
    return std::ranges::equal(a, b, [](auto x, auto y) { return x.has_value() == y.has_value(); });
  };
  return alike(arguments, callee.arguments) && (returns.empty() || alike(returns, callee.returns));
}

Slot Body::constant(std::uint64_t value) {
  const auto [entry, added] =
      known_constants_.try_emplace(value, Slot{static_cast<std::uint32_t>(constants.size()), 1});
  if (added) constants.push_back(value);
  return entry->second;
}

}  // namespace kata::sim
