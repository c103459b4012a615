/// @file
/// The instructions in which each lane computes its results from its own operands alone.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "simulator/machine/lanes.hpp"
#include "simulator/ptx/opcode.hpp"

namespace kata::sim {

/// Operands in PTX order. A result may be the same register as a source.
struct ArithmeticOperands {
  std::array<LaneValues*, 2> results{};  ///< The second is `q` of `p|q`, or the carry out.
  std::array<const LaneValues*, 5> sources{};
  /// The lanes that matter. The others hold any bits, and their results are thrown away.
  LaneMask lanes = 0;
  std::uint32_t mode = 0;  ///< Arithmetic::mode.
};

struct Arithmetic {
  void (*compute)(const ArithmeticOperands&) = nullptr;
  std::uint32_t mode = 0;     ///< Whatever `compute` needs to know of the modifiers.
  bool reads_carry = false;   ///< The carry follows the written sources.
  bool writes_carry = false;  ///< The carry is the second result.
};

/// Nothing if the form is unknown. `results` and `sources` count the operands as written.
/// The machine itself does `mov`, `cvta` and `isspacep`, and negates `!p` operands.
std::optional<Arithmetic> find_arithmetic(const ptx::Opcode& opcode, int results, int sources);

}  // namespace kata::sim
