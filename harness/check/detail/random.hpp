/// @file
/// Seeded numbers that are the same on every machine, and can be drawn in any order.
#pragma once

#include <cstdint>

namespace kata::detail {

/// SplitMix64: the n-th number is a hash of n, so threads can fill one array side by side.
class Random {
 public:
  Random() = default;
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += step;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// In [low, high).
  double uniform(double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<std::int64_t>(next() >> 11);
  }

  void skip(std::uint64_t numbers) { state_ += numbers * step; }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  std::uint64_t state_ = 0;
};

}  // namespace kata::detail
