/// @file
/// One warp's access to memory.
#pragma once

#include <cstdint>

#include "simulator/machine/code.hpp"
#include "simulator/machine/lanes.hpp"
#include "simulator/machine/memory.hpp"

namespace kata::sim {

/// Some lanes of one warp at one instruction.
struct Step {
  Site site = 0;
  std::uint64_t block = 0;  ///< Linear index in the grid.
  std::uint32_t warp = 0;   ///< Index in the block.
  LaneMask lanes = 0;
};

enum class AccessKind : std::uint8_t { load, store, atomic };

/// What an access promises about other threads.
struct Ordering {
  bool is_volatile : 1 = false;
  /// Atomic, relaxed or stronger; or a volatile load that a loop spins on.
  bool strong : 1 = false;
  bool is_relaxed : 1 = false;  ///< In so many words.
  bool releases : 1 = false;
  bool block_scope : 1 = false;
  bool system_scope : 1 = false;
  bool compare_and_swap : 1 = false;

  bool operator==(const Ordering&) const = default;
  /// Whether threads may signal each other by it.
  [[nodiscard]] bool signals() const { return strong || is_volatile; }
};

/// A cp.async holds its bytes from its start until its thread has waited for it.
enum class Phase : std::uint8_t { immediate, started, completed };

/// A valid access to one region. An instruction whose lanes reach several makes one for each.
struct Access {
  Step step;
  Region* region = nullptr;
  std::uint64_t first = 0;  ///< The lowest offset in the region that it touches.
  /// Each lane's offset from `first`. Null if they are `stride` apart, from the first lane on.
  const std::uint32_t* scatter = nullptr;
  std::uint32_t reach = 0;     ///< From `first` to just past the highest byte.
  std::uint8_t size = 0;       ///< Bytes for each lane: a whole vector.
  std::uint8_t stride = 0;     ///< Zero or `size`.
  std::uint8_t alignment = 1;  ///< A power of two that divides `size` and every offset.
  AccessKind kind = AccessKind::load;
  Phase phase = Phase::immediate;
  Ordering ordering;
  /// Of a scatter: the lanes whose bytes follow those of the lane before, or are the same.
  LaneMask continues = 0, repeats = 0;
  LaneMask unchanged = 0;  ///< The lanes of a store that write what is already there.

  /// Of the lane's first byte in the region.
  [[nodiscard]] std::uint64_t offset(int lane) const {
    return first + (scatter ? scatter[lane] : stride * (lane - first_lane(step.lanes)));
  }
  [[nodiscard]] std::uint64_t end() const { return first + reach; }
  [[nodiscard]] bool writes() const { return kind != AccessKind::load; }
  [[nodiscard]] bool is_broadcast() const { return scatter == nullptr && stride == 0; }
  /// Whether the lanes, in order, cover every byte of its reach once.
  [[nodiscard]] bool is_run() const {
    return scatter == nullptr && stride == size && is_unbroken(step.lanes);
  }

  /// Calls `visit(lane, count)` for each run of neighbouring lanes whose bytes follow each other.
  template <class Visit>
  [[gnu::always_inline]] void for_runs(LaneMask lanes, Visit visit) const {
    const LaneMask joined = lanes & lanes << 1 &
                            (scatter       ? continues
                             : stride != 0 ? all_lanes
                                           : 0);
    for (const int lane : Lanes(lanes & ~joined))
      visit(lane, 1 + std::countr_one(joined >> lane >> 1));
  }
  /// Calls `visit(offset, bytes)` for runs that together cover all that it touches.
  template <class Visit>
  [[gnu::always_inline]] void for_bytes(Visit visit) const {
    if (is_broadcast()) return visit(first, std::size_t{size});
    for_runs(step.lanes & ~(scatter ? repeats & step.lanes << 1 : 0),
             [&](int lane, int count) { visit(offset(lane), std::size_t{size} * count); });
  }
};

}  // namespace kata::sim
