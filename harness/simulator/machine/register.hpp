/// @file
/// A warp's register, and the names by which instructions know it.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/machine/byte_states.hpp"
#include "simulator/machine/lanes.hpp"

namespace kata::sim {

/// A value for each lane, and what is known of the lanes in which it is undefined.
struct Register : Values {
  LaneMask undefined = 0;
  /// The undefined lanes that have an entry below. Nothing ever wrote the others.
  LaneMask described = 0;
  std::array<std::uint8_t, warp_size> undefined_bytes{};  ///< A bit for each byte.
  std::array<ByteState, warp_size> origin{};
};

/// A register of the running function's frame, or one of its constants.
struct Slot {
  std::uint32_t index : 31 = 0;
  std::uint32_t is_constant : 1 = 0;

  bool operator==(const Slot&) const = default;
};

/// How one value lies in memory, and what it becomes in a register.
struct ValueType {
  std::uint8_t bytes = 0;
  bool is_signed = false;
  bool is_wide = false;  ///< The register has 64 bits.
};

constexpr std::uint64_t extend(std::uint64_t value, int bytes, bool is_signed) {
  const int spare = 64 - 8 * bytes;
  return is_signed ? static_cast<std::int64_t>(value << spare) >> spare : value << spare >> spare;
}

}  // namespace kata::sim
