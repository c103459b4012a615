#include "simulator/model/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/machine/lanes.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

constexpr double schedulers = 4;      // Each issues one warp instruction a clock.
constexpr double special_lanes = 16;  // For reciprocals, roots, exponentials and sines.
constexpr double warpgroup_flops_per_clock = 4096;  // Of an H100's tensor cores, on 16-bit types.

// Measured on an H100, and assumed of the other cards.
constexpr double dram_efficiency = 0.91;
constexpr double float_atomic_clocks = 3.5, integer_atomic_clocks = 1.45;  // On one address.
constexpr double block_start_clocks = 160;
constexpr double partial_store_penalty = 4;  // In sector loads, for each sector beyond the ideal.
constexpr double launch_seconds = 3e-6;

// Round figures.
constexpr double l2_latency_clocks = 280, dram_latency_clocks = 700;
/// Resources overlap, but not perfectly: their times are combined by the norm of this order.
constexpr double overlap_order = 3;

double dram_seconds(const Card& card, const Counts& counts) {
  const double sectors = counts.distinct_load_sectors + counts.distinct_store_sectors;
  return sectors * sector_bytes / (dram_efficiency * card.dram_bytes_per_second);
}

double l2_seconds(const Card& card, const Counts& counts) {
  const double partial = double(counts.global_store_sectors) - counts.ideal_global_store_sectors;
  const double sectors =
      counts.block_load_sectors + counts.global_store_sectors + partial_store_penalty * partial;
  return sectors * sector_bytes / card.l2_bytes_per_second;
}

double l1_clocks(const Card& card, const Counts& counts) {
  const double wavefronts = counts.shared_load_wavefronts + counts.shared_store_wavefronts +
                            counts.shared_atomic_wavefronts + counts.global_wavefronts +
                            counts.shuffles;
  return (wavefronts * bank_count * bank_bytes + counts.local_bytes) / card.l1_bytes_per_clock;
}

double arithmetic_clocks(const Card& card, const Counts& counts) {
  return warp_size *
         std::max({double(counts.fp32_instructions) / card.fp32_lanes,
                   double(counts.fp64_instructions) / card.fp64_lanes,
                   double(counts.special_instructions) / special_lanes,
                   double(counts.warpgroup_flops) / warpgroup_flops_per_clock / warp_size});
}

/// While one warp waits for memory the others run, so waits cost less the more warps there are.
double waiting_clocks(const Card& card, const KernelCounts& kernel) {
  const double blocks_each = std::ceil(double(volume(kernel.grid)) / card.multiprocessors);
  const double resident_blocks = std::clamp<double>(occupancy(card, kernel).blocks, 1, blocks_each);
  const double block_warps = std::ceil(double(volume(kernel.block)) / warp_size);
  const double clocks = kernel.total.l2_waits * l2_latency_clocks +
                        kernel.total.dram_waits * (dram_latency_clocks - l2_latency_clocks);
  return clocks / (resident_blocks * block_warps);
}

double atomic_clocks(const KernelCounts& kernel) {
  return std::max(kernel.busiest_address_float_atomics * float_atomic_clocks,
                  kernel.busiest_address_integer_atomics * integer_atomic_clocks);
}

}  // namespace

const Limit& Estimate::limiter() const {
  return *std::ranges::max_element(limits, {}, &Limit::seconds);
}

Estimate& Estimate::operator+=(const Estimate& next) {
  if (limits.empty()) return *this = next;
  seconds += next.seconds;
  for (std::size_t i = 0; i < limits.size(); ++i) limits[i].seconds += next.limits[i].seconds;
  return *this;
}

Occupancy occupancy(const Card& card, const KernelCounts& kernel) {
  return occupancy(card, BlockNeeds{.threads = std::uint32_t(volume(kernel.block)),
                                    .registers = kernel.registers,
                                    .shared_bytes = kernel.shared_bytes});
}

Estimate estimate(const Card& card, const KernelCounts& kernel) {
  const Counts& counts = kernel.total;
  const double blocks = volume(kernel.grid);
  const double shared_clock_hz = card.clock_hz * std::min<double>(blocks, card.multiprocessors);

  Estimate result;
  result.limits = {
      {"DRAM bandwidth", dram_seconds(card, counts)},
      {"L2 bandwidth", l2_seconds(card, counts)},
      {"shared memory and L1 cache", l1_clocks(card, counts) / shared_clock_hz},
      {"arithmetic", arithmetic_clocks(card, counts) / shared_clock_hz},
      {"instruction issue", counts.issued_instructions / schedulers / shared_clock_hz},
      {"memory latency", waiting_clocks(card, kernel) / shared_clock_hz},
      {"starting blocks", blocks * block_start_clocks / shared_clock_hz},
      {"atomics on one address", atomic_clocks(kernel) / card.clock_hz},
  };
  double sum = 0;
  for (const Limit& limit : result.limits) sum += std::pow(limit.seconds, overlap_order);
  result.seconds = std::pow(sum, 1 / overlap_order) + launch_seconds;
  result.limits.push_back({"launch overhead", launch_seconds});
  return result;
}

}  // namespace kata::sim
