#include "simulator/machine/update.hpp"

#include <bit>
#include <cmath>

#include "simulator/machine/arithmetic/float_rules.hpp"

namespace kata::sim {

std::uint64_t Update::apply_in_general(std::uint64_t old, std::uint64_t operand, bool in_shared,
                                       std::uint64_t swapped_in) const {
  switch (kind) {
    case Kind::exchange:
      return operand;
    case Kind::swap_if_equal:
      return old == operand ? swapped_in : old;
    case Kind::increment:
      return old >= operand ? 0 : old + 1;
    case Kind::decrement:
      return old == 0 || old > operand ? operand : old - 1;
    case Kind::add_float: {
      // Only the adder in front of global memory flushes subnormals.
      const auto pass = [&](float value) { return in_shared ? value : arithmetic::flushed(value); };
      const auto term = [&](std::uint32_t bits) { return pass(std::bit_cast<float>(bits)); };
      return std::bit_cast<std::uint32_t>(
          arithmetic::with_gpu_nan(pass(term(old) + term(operand))));
    }
    case Kind::add_double:
      // That adder also passes on a signalling NaN as it is.
      for (const std::uint64_t term : {operand, old})
        if (!in_shared && std::isnan(std::bit_cast<double>(term))) return term;
      break;
    case Kind::add:
    case Kind::other:
      break;
  }
  return arithmetic.apply(old, operand);
}

}  // namespace kata::sim
