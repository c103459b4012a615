/// @file
/// The state of a running block and its warps.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "simulator/machine/async_operation.hpp"
#include "simulator/machine/call_tree.hpp"
#include "simulator/machine/stack.hpp"

namespace kata::sim {

enum class Wait : std::uint8_t {
  none,
  next_turn,   ///< It spins, or a barrier has just let it go.
  floor,       ///< To talk to other blocks. Its whole warp waits with it.
  barrier,     ///< At Path::barrier.
  collective,  ///< For other lanes of its warp.
};

/// Lanes of a warp that are at the same point.
struct Path {
  Point point;
  LaneMask lanes = 0;
  Wait wait = Wait::none;
  std::uint8_t barrier = 0;
};

/// A warp's part in the `wgmma`s of its warpgroup.
struct WarpProducts {
  std::uint32_t committed = 0;  ///< Groups.
  bool has_fenced = false;
  /// The origins that mark sums as not yet there, each with the first group that bears it.
  std::map<ByteState, std::uint32_t> in_flight;
};

struct Warp {
  std::uint32_t index = 0;
  LaneMask present = 0, live = 0;
  LaneMask returned = 0;  ///< Lanes that left the kernel through its own `ret`.
  std::vector<Path> paths;
  std::vector<Register> registers;
  Stack stack;

  /// The instructions left of a turn that was interrupted. Zero between turns.
  std::uint32_t turn_left = 0;
  std::uint32_t turns_starving = 0;  ///< Turns in a row in which some ready path did not run.
  std::uint64_t clock_reads = 0;
  bool wants_floor = false;
  bool polled_in_vain = false;
  /// What recent atomic and volatile reads saw. Seeing it again is the mark of a spin loop.
  std::array<std::uint64_t, 8> polls{};

  std::list<AsyncOperation> in_flight;
  Word committed_groups{};          ///< Of `cp.async`, by each lane.
  LaneMask at_cluster_barrier = 0;  ///< They have arrived, and the phase has yet to end.
  WarpProducts products;
};

/// Arrivals at a barrier for a stated number of threads.
struct CountedBarrier {
  std::uint32_t arrived = 0, expected = 0;
};

constexpr std::size_t barriers_per_block = 16;

struct Cluster;

struct Block {
  std::uint64_t index = 0;
  Dim3 coordinates{};
  std::vector<Warp> warps;
  std::vector<Region> shared;  ///< As Kernel::shared_arrays.
  std::vector<std::byte> shared_data;
  std::list<ByteStates> shared_states;
  std::array<CountedBarrier, barriers_per_block> barriers{};
  std::uint32_t operations_in_flight = 0;
  std::shared_ptr<Cluster> cluster;  ///< Of this block alone, unless the launch has clusters.
  std::uint32_t rank = 0;            ///< In the cluster.
};

}  // namespace kata::sim
