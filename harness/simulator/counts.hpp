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
  /// and have a stage in flight beside them before their wait: see KernelCounts.
  std::uint64_t overlapped_warpgroup_flops = 0;
  /// By bulk and tensor copies. Also counted as global loads and stores; a multicast counts once.
  std::uint64_t bulk_load_bytes = 0, bulk_store_bytes = 0;
  /// Of the shared memory of other blocks in the cluster, by copies or by threads.
  std::uint64_t neighbour_bytes = 0;
  std::uint64_t barriers = 0, shuffles = 0;
  std::uint64_t warp_instructions = 0, thread_instructions = 0;
  /// The same without jumps, which count only the lanes that take them. Their ratio is how many
  /// lanes were active.
  std::uint64_t warp_operations = 0, thread_operations = 0;

  // The speed estimate also needs the rest.
  std::uint64_t global_wavefronts = 0;  ///< Global requests pass through the same banks, in L1.
  std::uint64_t shared_atomic_wavefronts = 0, local_wavefronts = 0, constant_wavefronts = 0;
  std::uint64_t exchange_wavefronts = 0;  ///< Of shuffles, and of the operands of `wgmma`.
  /// The sectors loaded and stored, counting each once in the launch.
  std::uint64_t distinct_load_sectors = 0, distinct_store_sectors = 0;
  /// What the L1 caches have to fetch, and in how many lines.
  std::uint64_t block_load_sectors = 0, l2_load_lines = 0;
  std::uint64_t l2_store_sectors = 0, l2_store_lines = 0, l2_partial_sectors = 0;
  /// As in model/atomic_queues.hpp; and the wavefronts of shared atomics as ptxas has them done.
  std::uint64_t l2_atomic_steps = 0, shared_atomic_passes = 0;
  /// With L2 empty at the start. A line is scattered if those beside it were not fetched lately,
  /// and then counts once for being read and twice for being written.
  std::uint64_t dram_load_sectors = 0, dram_store_sectors = 0, dram_scattered_lines = 0;
  std::uint64_t host_sectors = 0;  ///< In pinned memory, and so over the link to the host.
  /// How often a warp waited for L2 or beyond, and for DRAM. Loads in flight together share a wait.
  std::uint64_t l2_waits = 0, dram_waits = 0;
  /// The clocks for which warps, each running alone, would wait for global memory, and for all
  /// else.
  std::uint64_t memory_stall_clocks = 0, other_stall_clocks = 0;
  /// Machine instructions, as in model/instruction_cost.hpp.
  std::uint64_t issued_instructions = 0;
  std::uint64_t fp32_instructions = 0, fp64_instructions = 0, special_instructions = 0;
  std::uint64_t logic_instructions = 0, multiply_instructions = 0;
  /// The flops of `wgmma` on 16-bit types that would take as long as `tensor_flops` do, and that
  /// would take as long as they do at their own types' peak.
  std::uint64_t tensor_load = 0, least_tensor_load = 0;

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

/// Where a launch's global loads and atomics fall.
struct Spread {
  static constexpr std::size_t most = 256;  ///< Of each list.
  struct Loads {
    std::uint64_t requests = 0, lanes = 0;
  };
  /// By warp; or the busiest of each run of warps. Empty if there are over 65,536.
  std::vector<Loads> warps;
  std::vector<std::uint64_t> atomics;  ///< On each of the lowest addresses that have any.
};

/// The global traffic on one allocation.
struct ArrayCounts {
  std::string name;
  Counts counts;
  std::uint64_t address = 0, bytes = 0;
};

/// In a kernel's code, as ptxas reports them.
struct Spills {
  std::uint32_t store_bytes = 0, load_bytes = 0;
  std::uint32_t frame_bytes = 0;  ///< Of a thread's local memory.
};

/// How long a launch's blocks would take with a multiprocessor each, in clocks over all blocks.
struct BlockTimes {
  double path = 0;     ///< The longest chain of instructions that wait for each other.
  double alone = 0;    ///< With its warps also competing for the multiprocessor's units.
  double in_dram = 0;  ///< What that chain would save if L2 held all the data.
  double share_before_atomics = 0;  ///< Of that chain: what comes before its first global atomic.
  /// As in Balance.
  double path_stretch = 1, work_stretch = 1, scheduler_stretch = 1;
};

/// What earlier work has left in L2. A benchmark starts with a cache that has just been
/// overwritten.
struct L2Start {
  double cached_share = 0;  ///< Of the data that the launch touches.
  double dirty_share = 1;   ///< Of the cache: other data, which has yet to be written back.
};

/// A stretch in the life of one load of a stage. It is measured in steps, which are no time.
struct StageSpan {
  enum class Kind : std::uint8_t { load, threads, wgmma, store };
  Kind kind = Kind::load;
  std::uint32_t stage = 0, load = 0, start = 0, end = 0;
  events::SourceLine line;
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
  double busiest_atomic_queue = 0;  ///< The clocks that the busiest slice of L2 spends on atomics.
  /// The most `mbarrier`s of one block that had bulk copies for which no thread had yet waited.
  std::uint64_t stages_in_flight = 0;
  std::vector<StageSpan> timeline;  ///< Of the first block.
  BlockTimes times;
  L2Start l2_start;
  bool is_scaled = false;  ///< From a smaller problem, so the size of its last wave is unknown.
  std::uint64_t sampled_blocks = 0;  ///< If only so many ran, and the counts are scaled up.
  Counts total;
  std::vector<LineCounts> lines;
  std::vector<ArrayCounts> arrays;
  Spread spread;
};

}  // namespace kata::sim
