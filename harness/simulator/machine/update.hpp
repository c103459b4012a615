/// @file
/// What an atomic makes of the value in memory.
#pragma once

#include <cstdint>

#include "simulator/machine/arithmetic/arithmetic.hpp"

namespace kata::sim {

struct Update {
  enum class Kind : std::uint8_t {
    add,
    add_float,
    add_double,
    exchange,
    swap_if_equal,
    increment,
    decrement,
    other,
  };

  Kind kind = Kind::other;
  Arithmetic arithmetic;   ///< Of Kind::other and Kind::add_double.
  bool sets_bits = false;  ///< An `and` or `or` in code that builds a word bit by bit.

  /// Whether the value in memory must have been set.
  [[nodiscard]] bool needs_old() const { return kind != Kind::exchange && !sets_bits; }

  /// `old` and `operand` are cut to the atomic's size; the result is not. `swapped_in` is for
  /// Kind::swap_if_equal.
  [[nodiscard]] std::uint64_t apply(std::uint64_t old, std::uint64_t operand, bool in_shared,
                                    std::uint64_t swapped_in = 0) const {
    return kind == Kind::add ? old + operand
                             : apply_in_general(old, operand, in_shared, swapped_in);
  }
  [[nodiscard]] std::uint64_t apply_in_general(std::uint64_t old, std::uint64_t operand,
                                               bool in_shared, std::uint64_t swapped_in) const;
};

}  // namespace kata::sim
