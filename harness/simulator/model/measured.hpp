/// @file
/// What the programs of harness/benchmarks/estimate/constants measured on an H100; their output is
/// in h100/ beside them. Times are in clocks unless they say otherwise. The other cards are taken
/// to be alike.
#pragma once

namespace kata::sim::measured {

// instructions.cu, which also gives the figures in instruction_cost.cpp
constexpr double arithmetic_latency = 4, fp64_latency = 8, fp16_latency = 8, special_latency = 17;
constexpr double integer_latency = 4.6;  ///< Such a chain goes to and fro between two units.
constexpr double shuffle_latency = 25, branch_latency = 10;
constexpr double barrier_per_warp = 2;

// chains.cu
constexpr double guard_latency = 9;    ///< A predicate is so much later as a guard than as a value.
constexpr double rejoin_latency = 12;  ///< Where lanes may part, beyond a jump's.

// mixes.cu
constexpr double issue_share = 0.91;    ///< Of the clocks, when several units are in use.
constexpr double special_issue = 1.8;   ///< The further clocks for which a special function issues.
constexpr double parting_latency = 17;  ///< When lanes part at a jump.
/// Of two stores in a row to the same sectors, up to so many, the second saves so many lines.
constexpr unsigned joined_store_sectors = 13, joined_store_lines = 2;

// tensor_cores.cu
constexpr double mma_latency = 28;
constexpr double mma_share = 0.56, wgmma_share = 0.81;  ///< Of the tensor cores' peak.
/// Of the time of an `mma`: for how much nothing else issues, and the other units wait.
constexpr double mma_holds_issue = 0.85, mma_holds_units = 0.6;

// columns.cu
/// A line that was loaded costs as much as so many more lines, if parts of sectors are then stored.
constexpr double reclaimed_lines = 2;

// caches.cu
constexpr double shared_latency = 24, l1_latency = 35, l2_latency = 296, dram_latency = 705;
constexpr double l1_bytes = 240 << 10;  ///< What is left for data when there is no shared memory.
/// Of L2's size. Both of its halves keep what many multiprocessors read, so more fits of what one
/// alone reads. From the third share on, a launch finds nothing of what the last one left.
constexpr double l2_share = 0.5, l2_private_share = 0.68, l2_lost_share = 0.92;
// In L2, over the time of a sector that is loaded with the rest of its line.
constexpr double l2_line = 1.85, l2_stored_sector = 1.5, l2_partial_sector = 0.53;
constexpr double l2_lesser_direction = 0.55;  ///< Of loads or stores, what the others do not hide.
constexpr double l2_local_store = 1.2;        ///< Over a store to global memory.
// On one multiprocessor's link to L2.
constexpr double link_line = 1, link_loaded_sector = 0.35, link_stored_sector = 1,
                 link_partial_sector = 0.5;
constexpr double dram_share = 0.92;  ///< Of the nominal rate.
constexpr double cold_start_seconds =
    0.6e-6;  ///< What even a small load takes longer from a cold cache.
constexpr double dram_scattered_line = 0.9;  ///< In sectors, beyond its own.
/// Written back for each byte that is loaded into a cache full of another array's stores.
constexpr double write_back_share = 0.33;
/// For each address. A table larger than the constant cache takes so many times as long.
constexpr double constant_replay = 2;
constexpr unsigned constant_cache_bytes = 2048, constant_miss_factor = 7;

// atomics.cu
constexpr double fence_latency = 650;
constexpr unsigned l2_slices = 64;
/// An update of some words of a sector holds its slice, and a floating-point one the sector.
constexpr double atomic_step = 1.447, float_atomic_step = 3.47;
constexpr double returned_atomic = 1.34;  ///< Over one whose result is unused, with no queue.
/// Floats in shared memory are added by a loop: its passes for each conflict, and the tries that
/// each other warp causes it on a single word.
constexpr double swap_loop_passes = 4.5, swap_loop_retries = 0.66;

// swaps.cu
/// A compare-and-swap fails so often, times that power of the changes that its rivals make.
constexpr double swap_retries = 0.7, swap_retry_power = 0.86;
constexpr double swap_operands = 0.67;  ///< The further steps in L2, for each sector.
constexpr double early_lookers = 0.7;   ///< Of the first wave: those that load a value unchanged.
constexpr double swap_turn = 430;       ///< From one rival's change to the next one's.

// launches.cu
constexpr double launch_seconds = 1.86e-6, events_seconds = 1.25e-6, download_seconds = 9e-6;
constexpr double block_start = 157, block_change_per_warp = 14;
/// The slowest of some loads from DRAM is later by this for each doubling of their number.
constexpr double dram_latency_spread = 55;
/// The orders of the norms by which times combine: of two busy units, and of waiting with being
/// busy.
constexpr double units_order = 4, waiting_order = 1.7;
constexpr double pinned_bytes_per_second = 48e9, pageable_bytes_per_second = 10e9;
constexpr double library_share =
    0.77;  ///< Of the peak, as cublasSgemm in docs/reference/figures.md.

}  // namespace kata::sim::measured
