/// @file
/// What the race detector remembers of an access.
#pragma once

#include <cstdint>

#include "simulator/machine/access.hpp"
#include "simulator/machine/launch.hpp"

namespace kata::sim {

/// A block's own logical time. It advances at barriers and fences.
using Clock = std::uint32_t;

/// A warp of a launch: its block's index, then five bits for its index in the block.
using WarpId = std::uint64_t;
constexpr int warp_bits = 5, block_bits = 48;

constexpr WarpId warp_id(const Step& step) { return step.block << warp_bits | step.warp; }
constexpr std::uint64_t block_of(WarpId warp) { return warp >> warp_bits; }
constexpr std::uint32_t index_in_block(WarpId warp) { return warp % (1 << warp_bits); }
constexpr Distance distance(WarpId a, WarpId b) {
  return a == b ? Distance::lanes : block_of(a) == block_of(b) ? Distance::warps : Distance::blocks;
}

/// Accesses of one sort race with the same others.
struct Sort {
  enum Strength : std::uint8_t { plain, is_volatile, strong, strong_in_block };
  static constexpr int count = 8;

  std::uint8_t index = 0;

  constexpr Sort(Strength strength, bool writes) : index(2 * strength + writes) {}
  constexpr Sort(Ordering ordering, bool writes)
      : Sort(ordering.strong        ? (ordering.block_scope ? strong_in_block : strong)
             : ordering.is_volatile ? is_volatile
                                    : plain,
             writes) {}
  explicit constexpr Sort(int index) : index(index) {}
  bool operator==(const Sort&) const = default;

  [[nodiscard]] constexpr bool writes() const { return index % 2 != 0; }
  [[nodiscard]] constexpr Strength strength() const { return Strength(index / 2); }
  [[nodiscard]] constexpr bool is_strong() const { return strength() >= strong; }
  /// A store that is no atomic.
  [[nodiscard]] constexpr bool overwrites() const { return writes() && !is_strong(); }
  /// Whether two such accesses, by threads so far apart, race unless something orders them.
  [[nodiscard]] constexpr bool conflicts(Sort other, Distance apart) const {
    const bool both_signal =
        strength() != plain && other.strength() != plain && (is_strong() || other.is_strong());
    const bool is_out_of_scope = apart == Distance::blocks && (strength() == strong_in_block ||
                                                               other.strength() == strong_in_block);
    return (writes() || other.writes()) && (!both_signal || is_out_of_scope);
  }
  /// Whether this conflicts with all that the other does.
  [[nodiscard]] constexpr bool outranks(Sort other) const {
    return writes() >= other.writes() && (strength() == plain || strength() == other.strength());
  }
};

/// One warp at one instruction, at one time.
struct Touch {
  WarpId warp : block_bits + warp_bits = 0;
  std::uint64_t sort_index : 3 = 0;
  std::uint64_t is_swap : 1 = 0;
  Clock clock = 0;
  Site site = 0;

  bool operator==(const Touch&) const = default;
  [[nodiscard]] Sort sort() const { return Sort(sort_index); }
  [[nodiscard]] AccessKind kind() const {
    if (!sort().writes()) return AccessKind::load;
    return sort().is_strong() ? AccessKind::atomic : AccessKind::store;
  }
};

struct Racer {
  Touch touch;
  int lane = 0;
};

/// Within one launch.
struct Race {
  Racer first, second;
  const Region* region = nullptr;
  std::uint64_t offset = 0;
};

}  // namespace kata::sim
