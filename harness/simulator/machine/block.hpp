/// @file
/// The state of a running block and its warps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulator/machine/call_tree.hpp"

namespace kata::sim {

enum class Wait : std::uint8_t {
  none,
  next_turn,   ///< It spins, or a barrier has just let it go.
  barrier,     ///< At Path::barrier.
  collective,  ///< For other lanes of its warp.
};

/// Lanes of a warp that are at the same point.
struct Path {
  Point point;
  LaneMask lanes = 0;
  Wait wait = Wait::none;
  std::uint32_t barrier = 0;
};

/// One lane's `cp.async` into shared memory, not yet waited for.
struct PendingCopy {
  Site site = 0;
  Region* region = nullptr;
  std::uint32_t offset = 0, size = 0, group = 0;
  std::array<std::byte, 16> data{};
  std::array<ByteState, 16> state{};
};

struct Warp {
  std::uint32_t index = 0;
  LaneMask present = 0, live = 0;
  LaneMask returned = 0;  ///< Lanes that left the kernel through its own `ret`.
  std::vector<Path> paths;
  std::uint32_t slices_starving = 0;  ///< Turns in a row in which some ready path did not run.
  std::vector<Register> registers;

  /// Each lane's stack is `stack_bytes` long, one after another.
  std::size_t stack_bytes = 0;
  std::vector<std::byte> stack;
  std::vector<ByteState> stack_state;

  std::array<std::vector<PendingCopy>, warp_size> copies;
  std::array<std::uint32_t, warp_size> copy_groups{};

  /// What recent atomic and volatile reads saw. Seeing it again is the mark of a spin loop.
  std::array<std::uint64_t, 8> polls{};
};

/// Arrivals at a barrier for a stated number of threads.
struct CountedBarrier {
  std::uint32_t arrived = 0, expected = 0;
};

constexpr std::size_t barriers_per_block = 16;

struct Block {
  std::uint32_t index = 0;
  Dim3 coordinates{};
  std::vector<Warp> warps;
  std::vector<Region> shared;  ///< As Kernel::shared_arrays.
  std::vector<std::byte> shared_data;
  std::vector<ByteState> shared_state;
  std::array<CountedBarrier, barriers_per_block> barriers{};
};

}  // namespace kata::sim
