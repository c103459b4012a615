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
  std::array<Values*, 2> results;  ///< The second is `q` of `p|q`, or the carry out.
  std::array<const Values*, 5> sources;
  /// The lanes that matter. The others hold any bits, and their results are thrown away.
  LaneMask lanes;
  std::uint32_t mode;  ///< Arithmetic::mode.
};

/// For all lanes at once. It ignores the sources that it does not have.
using WholeWarpCompute = void (*)(Values& result, const Values& a, const Values& b, const Values& c,
                                  std::uint32_t mode);

struct Arithmetic {
  void (*compute)(const ArithmeticOperands&) = nullptr;
  std::uint32_t mode = 0;              ///< Whatever `compute` needs to know of the modifiers.
  bool reads_carry = false;            ///< The carry follows the written sources.
  bool writes_carry = false;           ///< The carry is the second result.
  bool is_wide = false;                ///< It writes all 64 bits of its results.
  WholeWarpCompute at_once = nullptr;  ///< The same as `compute`, where that is vector code.

  /// For a single pair of numbers.
  [[nodiscard]] std::uint64_t apply(std::uint64_t a, std::uint64_t b) const;
};

/// Nothing if the form is unknown. `results` and `sources` count the operands as written.
/// The machine itself does `mov`, `cvta` and `isspacep`, and negates `!p` operands.
std::optional<Arithmetic> find_arithmetic(const ptx::Opcode& opcode, int results, int sources);

/// `base + index * size`, for a base of 64 bits and an index of 32: the address of an element.
Arithmetic element_address(bool index_is_signed, std::uint16_t size);
/// The same in a row of `columns`. Any other index gives a layout::stray_column_tag.
Arithmetic column_address(std::uint16_t size, std::uint16_t columns);

/// `div` or `rem` of a 32-bit integer by two to the power of `shift`, which is from 1 to 30.
Arithmetic divide_by_power_of_two(bool is_signed, bool remainder, int shift);
WholeWarpCompute copy_at_once(bool is_wide);

}  // namespace kata::sim
