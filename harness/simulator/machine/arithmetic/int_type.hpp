/// @file
/// PTX's integer types as values, so that one function on 64 bits serves them all.
#pragma once

#include <algorithm>
#include <cstdint>

#include "simulator/ptx/opcode.hpp"

namespace kata::sim::arithmetic {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using s128 = __int128_t;
using u128 = __uint128_t;

/// 64 bits as a register keeps them. Functions on halves need only 32-bit vector instructions.
struct Halves {
  u32 low, high;
};

struct IntType {
  std::uint8_t bits = 0;  ///< From 1 to 64.
  bool is_signed = false;

  /// Any type, taken as an integer of its width.
  static IntType of(const ptx::Type& type) {
    return {static_cast<std::uint8_t>(type.bits), type.kind == ptx::Type::Kind::signed_int};
  }

  [[nodiscard]] constexpr u64 mask() const { return ~u64{0} >> (64 - bits); }
  [[nodiscard]] constexpr u64 sign_bit() const { return static_cast<u64>(is_signed) << (bits - 1); }
  [[nodiscard]] constexpr IntType doubled() const {
    return {static_cast<std::uint8_t>(2 * bits), is_signed};
  }

  /// An unsigned number that sorts as the value does.
  [[nodiscard]] constexpr u64 rank(u64 lane) const { return (lane & mask()) ^ sign_bit(); }
  /// The lane's low bits, extended to 64.
  [[nodiscard]] constexpr u64 extend(u64 lane) const { return rank(lane) - sign_bit(); }

  [[nodiscard]] constexpr s128 value(u64 lane) const { return s128{rank(lane)} - sign_bit(); }
  [[nodiscard]] constexpr s128 lowest() const { return -s128{sign_bit()}; }
  [[nodiscard]] constexpr s128 highest() const { return mask() - sign_bit(); }
  [[nodiscard]] constexpr u64 saturate(s128 exact) const {
    return static_cast<u64>(std::clamp(exact, lowest(), highest()));
  }
};

constexpr IntType signed_word{32, true};

}  // namespace kata::sim::arithmetic
