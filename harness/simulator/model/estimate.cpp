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
constexpr double dram_efficiency = 0.91;
constexpr double same_address_atomic_clocks = 3.5;
constexpr double launch_seconds = 4e-6;
/// Resources overlap, but not perfectly: their times are combined by the norm of this order.
constexpr double overlap_order = 3;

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

Estimate estimate(const Card& card, const KernelCounts& kernel, Scale scale) {
  const Counts& counts = kernel.total;
  const double blocks = double(volume(kernel.grid)) * scale.work;
  const double busy_multiprocessors = std::clamp<double>(blocks, 1, card.multiprocessors);
  const auto on_multiprocessors = [&](double clocks) {
    return clocks * scale.work / busy_multiprocessors / card.clock_hz;
  };

  const double l1_passes = counts.shared_load_wavefronts + counts.shared_store_wavefronts +
                           counts.shared_atomic_wavefronts + counts.shuffles + counts.global_lines +
                           double(counts.local_bytes) / cache_line_bytes;
  const double arithmetic_clocks =
      warp_size * std::max({double(counts.fp32_instructions) / card.fp32_lanes,
                            double(counts.fp64_instructions) / card.fp64_lanes,
                            double(counts.special_instructions) / special_lanes});
  const double l2_bytes = (counts.block_load_sectors + counts.global_store_sectors) * sector_bytes;
  const double dram_bytes =
      (counts.distinct_load_sectors + counts.distinct_store_sectors) * sector_bytes;

  Estimate result;
  result.limits = {
      {"DRAM bandwidth", dram_bytes * scale.data / (dram_efficiency * card.dram_bytes_per_second)},
      {"L2 bandwidth", l2_bytes * scale.work / card.l2_bytes_per_second},
      {"shared memory and L1 cache",
       on_multiprocessors(l1_passes * cache_line_bytes / card.l1_bytes_per_clock)},
      {"arithmetic", on_multiprocessors(arithmetic_clocks)},
      {"instruction issue", on_multiprocessors(counts.issued_instructions / schedulers)},
      {"atomics on one address",
       kernel.busiest_address_atomics * scale.work * same_address_atomic_clocks / card.clock_hz},
  };
  double sum = 0;
  for (const Limit& limit : result.limits) sum += std::pow(limit.seconds, overlap_order);
  result.seconds = std::pow(sum, 1 / overlap_order) + launch_seconds;
  result.limits.push_back({"launch overhead", launch_seconds});
  return result;
}

}  // namespace kata::sim
