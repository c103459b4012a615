/// @file
/// The traffic and work of a launch, counted in its optimised PTX.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "events/finding.hpp"

namespace kata::sim {

/// Requests and wavefronts count warps; bytes, flops and atomics count threads.
struct Counts {
  std::uint64_t global_load_requests = 0, global_store_requests = 0;
  std::uint64_t global_load_sectors = 0, global_store_sectors = 0;
  /// The sectors that each request's distinct bytes would fill if they were packed.
  std::uint64_t ideal_global_load_sectors = 0, ideal_global_store_sectors = 0;
  std::uint64_t global_load_bytes = 0, global_store_bytes = 0;
  std::uint64_t shared_load_requests = 0, shared_store_requests = 0;
  std::uint64_t shared_load_wavefronts = 0, shared_store_wavefronts = 0;
  /// The wavefronts that the same requests would take with no bank conflict.
  std::uint64_t ideal_shared_load_wavefronts = 0, ideal_shared_store_wavefronts = 0;
  std::uint64_t shared_load_bytes = 0, shared_store_bytes = 0;
  std::uint64_t constant_load_bytes = 0, local_bytes = 0;
  std::uint64_t local_load_bytes = 0;  ///< Also counted in `local_bytes`.
  std::uint64_t async_copy_bytes = 0;  ///< Also counted as global loads and shared stores.
  /// Shared bytes loaded while the block has an asynchronous copy that it has not yet waited for.
  std::uint64_t overlapped_shared_load_bytes = 0;
  std::uint64_t global_atomics = 0, shared_atomics = 0;
  std::uint64_t flops = 0;            ///< Of any precision; an FMA is two.
  std::uint64_t tensor_flops = 0;     ///< Those of them that are done on tensor cores.
  std::uint64_t warpgroup_flops = 0;  ///< Those of these that are done by `wgmma`,
  /// and started while the block has a stage in flight: see KernelCounts.
  std::uint64_t overlapped_warpgroup_flops = 0;
  /// By bulk and tensor copies. Also counted as global loads and stores; a multicast counts once.
  std::uint64_t bulk_load_bytes = 0, bulk_store_bytes = 0;
  std::uint64_t barriers = 0, shuffles = 0;
  std::uint64_t warp_instructions = 0, thread_instructions = 0;
  /// The same without jumps, which count only the lanes that take them. Their ratio is how many
  /// lanes were active.
  std::uint64_t warp_operations = 0, thread_operations = 0;

  // The speed estimate also needs the rest.
  std::uint64_t global_wavefronts = 0;  ///< Global requests pass through the same banks, in L1.
  /// The sectors loaded, counting each once in a block: what its L1 cache has to fetch.
  std::uint64_t block_load_sectors = 0;
  /// The sectors loaded and stored, counting each once in the launch.
  std::uint64_t distinct_load_sectors = 0, distinct_store_sectors = 0;
  /// How often a warp waited for L2 or beyond, and for DRAM. Loads in a row share one wait.
  std::uint64_t l2_waits = 0, dram_waits = 0;
  std::uint64_t shared_atomic_wavefronts = 0;
  /// Warp instructions that remain once ptxas has folded moves and merged accesses, and those of
  /// them that go to the narrower units.
  std::uint64_t issued_instructions = 0;
  std::uint64_t fp32_instructions = 0, fp64_instructions = 0, special_instructions = 0;

  Counts& operator+=(const Counts& other);
};

/// Each member of Counts with its name in the result JSON.
std::span<const std::pair<std::string_view, std::uint64_t Counts::*>> count_fields();

/// One warp's request, kept to be drawn.
struct RequestSample {
  bool shared = false, store = false;
  bool merged = false;  ///< ptxas widens it, to serve its neighbours too.
  std::string array;
  std::uint32_t block = 0, warp = 0;
  std::uint32_t lanes = 0;  ///< A bit for each lane that takes part.
  std::uint32_t size = 0;   ///< Bytes for each lane.
  /// Of each lane's first byte: in its allocation, or in the block's shared memory.
  std::array<std::uint64_t, 32> offsets{};
  std::uint32_t cost = 0, ideal = 0;  ///< Sectors or wavefronts.
  std::uint32_t group_lanes = 32;     ///< How many neighbouring lanes are served together.
};

struct LineCounts {
  events::SourceLine line;  ///< The innermost line outside the toolkit's headers.
  Counts counts;
  /// The most wasteful request of each kind: global or shared, load or store.
  std::vector<RequestSample> samples;
};

/// The global traffic on one allocation.
struct ArrayCounts {
  std::string name;
  Counts counts;
};

struct KernelCounts {
  std::string name;  ///< As in the source, without parameters.
  std::array<std::uint32_t, 3> grid{}, block{};
  std::uint32_t shared_bytes = 0;  ///< Static and dynamic, for each block.
  std::uint32_t registers = 0;     ///< For each thread, from ptxas.
  std::uint64_t idle_blocks = 0;   ///< Those that never touched global memory.
  std::uint64_t busiest_thread_global_load_bytes = 0, busiest_thread_flops = 0;
  /// The most atomics that queue on any one global address. ptxas joins a whole request's integer
  /// atomics on one address into one.
  std::uint64_t busiest_address_float_atomics = 0, busiest_address_integer_atomics = 0;
  /// The most `mbarrier`s of one block that had bulk copies for which no thread had yet waited.
  std::uint64_t stages_in_flight = 0;
  Counts total;
  std::vector<LineCounts> lines;
  std::vector<ArrayCounts> arrays;
};

}  // namespace kata::sim
