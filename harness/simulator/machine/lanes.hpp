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

/// 32 bits for each lane: what the host's vector instructions work on.
using Word = std::array<std::uint32_t, warp_size>;
/// A number for each lane, for code that takes the lanes one at a time.
using LaneValues = std::array<std::uint64_t, warp_size>;

/// What one register of a warp holds. A reader uses only the low bits that its type covers, so
/// `high` means nothing unless the register has 64 bits. A predicate is 0 or 1.
struct alignas(32) Values {
  Word low{}, high{};

  [[nodiscard]] constexpr std::uint64_t operator[](int lane) const {
    return std::uint64_t{high[lane]} << 32 | low[lane];
  }
  constexpr void set(int lane, std::uint64_t value) {
    low[lane] = value;
    high[lane] = value >> 32;
  }
  constexpr void fill(std::uint64_t value) {
    for (int lane = 0; lane < warp_size; ++lane) set(lane, value);
  }
};

inline LaneValues joined(const Values& values) {
  LaneValues numbers;
  for (int lane = 0; lane < warp_size; ++lane) numbers[lane] = values[lane];
  return numbers;
}

inline Values split(const LaneValues& numbers) {
  Values values;
  for (int lane = 0; lane < warp_size; ++lane) values.set(lane, numbers[lane]);
  return values;
}

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }
constexpr int first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr int last_lane(LaneMask lanes) { return warp_size - 1 - std::countl_zero(lanes); }
/// Whether no lane is missing between the first and the last.
constexpr bool is_unbroken(LaneMask lanes) { return (((lanes | (lanes - 1)) + 1) & lanes) == 0; }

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
