/// @file
/// A warp's 32 lanes: masks over them, and one value for each.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace kata::sim {

constexpr int warp_size = 32;

using LaneMask = std::uint32_t;
constexpr LaneMask all_lanes = ~LaneMask{0};

/// One register of a warp. A writer extends its result to 64 bits (with the sign, if the type is
/// signed); a reader uses only the low bits that its type covers. A predicate is 0 or 1.
using LaneValues = std::array<std::uint64_t, warp_size>;

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }
constexpr int first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

/// `for (int lane : Lanes(mask))` visits the set lanes in rising order.
class Lanes {
 public:
  explicit constexpr Lanes(LaneMask mask) : mask_(mask) {}
  [[nodiscard]] constexpr Lanes begin() const { return *this; }
  [[nodiscard]] static constexpr Lanes end() { return Lanes(0); }
  constexpr int operator*() const { return first_lane(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const Lanes&) const = default;

 private:
  LaneMask mask_;
};

}  // namespace kata::sim
