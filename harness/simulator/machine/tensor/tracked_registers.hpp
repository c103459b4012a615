/// @file
/// Carries definedness through instructions that move bits between lanes.
#pragma once

#include <span>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/tensor/fragment.hpp"

namespace kata::sim::tensor {

/// Registers with a mask of their undefined bits, which goes through the same moves as the values.
struct TrackedRegisters {
  Registers values, undefined;
  Taint cause;  ///< One undefined lane's, which stands for all.

  TrackedRegisters() = default;
  TrackedRegisters(Execution& execution, std::span<const Slot> slots);

  void append(Execution& execution, const Register& source);
  [[nodiscard]] Register at(std::size_t index) const;
  /// To the active lanes.
  void write(Execution& execution, std::span<const Slot> slots) const;

  /// `move` makes Registers from Registers.
  template <class Move>
  void rearrange(Move move) {
    values = move(values);
    undefined = cause.bytes != 0 ? move(undefined) : Registers(values.size());
  }
};

}  // namespace kata::sim::tensor
