/// @file
/// Follows undefined values through registers. A copy only passes the state on; the observers are
/// told when something computed from one leaves the thread or steers it.
#pragma once

#include <cstdint>

#include "simulator/machine/execution.hpp"

namespace kata::sim {

/// The state of one lane of a register.
struct Taint {
  std::uint8_t bytes = 0;  ///< A bit for each undefined byte.
  ByteState origin = byte_defined;
};

/// A register that nothing wrote gets the current instruction as its origin.
Taint taint_of(Execution& execution, const Register& source, int lane);

inline void set_taint(Register& result, int lane, Taint taint) {
  result.undefined &= ~lane_bit(lane);
  if (taint.bytes == 0) return;
  result.undefined |= lane_bit(lane);
  result.described |= lane_bit(lane);
  result.undefined_bytes[lane] = taint.bytes;
  result.origin[lane] = taint.origin;
}

/// The taint of a value that is cut to `bytes` and extended again.
constexpr Taint extend(Taint taint, int bytes, bool is_signed) {
  const unsigned kept = (1U << bytes) - 1;
  const bool sign_undefined = is_signed && (taint.bytes >> (bytes - 1) & 1) != 0;
  taint.bytes = (taint.bytes & kept) | (sign_undefined ? ~kept : 0);
  return taint;
}

/// A wholly undefined value that the current instruction computes from `taint`.
Taint computed_from(Execution& execution, Taint taint);

/// What one lane of an arithmetic instruction's result will be, from its sources as they are.
Taint arithmetic_taint(Execution& execution, const Instruction& instruction, int lane);

/// Copies values and their state.
void copy_register(Execution& execution, Register& result, const Register& source,
                   bool is_wide = true);

/// Tells of the active lanes in which the register is undefined, and then counts them as defined.
void report_use(Execution& execution, Slot slot, Use use);

inline void require_defined(Execution& execution, Slot slot, Use use) {
  if ((execution[slot].undefined & execution.lanes) != 0) [[unlikely]]
    report_use(execution, slot, use);
}

void report_use(Execution& execution, ByteState origin, int lane, Use use);
/// Tells of an atomic whose lane finds unset bytes in memory. Its block may have gone on since.
void report_unset_update(Execution& execution, const Access& access, int lane,
                         const Instruction& atomic);

/// The origin of a value that the current instruction finds undefined.
ByteState new_origin(Execution& execution, Origin::Kind kind, const Region* region = nullptr,
                     std::uint64_t offset = 0);

}  // namespace kata::sim
