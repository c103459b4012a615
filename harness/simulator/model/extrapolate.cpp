#include "simulator/model/extrapolate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simulator/card/target.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/model/resources.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

/// Takes `steps` more steps of the size that led from `from` to `to`. Nothing shrinks.
template <class Number>
Number extend(Number from, Number to, double steps) {
  return Number(std::round(double(to) + steps * double(to - std::min(from, to))));
}

/// Whether the count grows with the size of the arrays, and not with the work. Results that are
/// stored only once do.
bool follows_data(std::uint64_t Counts::*count, const Counts& seen) {
  if (count == &Counts::global_store_sectors || count == &Counts::l2_store_lines ||
      count == &Counts::l2_store_sectors || count == &Counts::l2_partial_sectors)
    return seen.local_bytes == 0 &&
           seen.global_store_bytes <= seen.distinct_store_sectors * sector_bytes;
  return count == &Counts::distinct_load_sectors || count == &Counts::distinct_store_sectors ||
         count == &Counts::dram_waits || count == &Counts::dram_load_sectors ||
         count == &Counts::dram_store_sectors || count == &Counts::dram_scattered_lines;
}

/// The waits for DRAM follow the data.
BlockTimes extend_times(const BlockTimes& from, const BlockTimes& to, double work_steps,
                        double data_steps) {
  const double in_dram = extend(from.in_dram, to.in_dram, data_steps);
  const auto of = [&](double BlockTimes::*time) {
    return extend(from.*time - from.in_dram, to.*time - to.in_dram, work_steps) + in_dram;
  };
  return {.path = of(&BlockTimes::path),
          .alone = of(&BlockTimes::alone),
          .in_dram = in_dram,
          .share_before_atomics = to.share_before_atomics};
}

/// How long the blocks take if none has to wait for a unit.
double unhindered_clocks(const KernelCounts& launch) {
  const double blocks = double(volume(launch.grid));
  const double wave =
      double(resident_blocks(target().card, launch)) * target().card.multiprocessors;
  return launch.times.alone / std::min(blocks, wave) * launch.times.path_stretch;
}

/// Atomics on an array that grows with the problem spread over all of L2 at the full size. Unless
/// there is one for every few flops, they hand in results, and so follow the data.
void spread_atomics(const KernelCounts& from, const KernelCounts& to, double bytes,
                    double data_steps, KernelCounts& full) {
  constexpr double growing_share = 0.01, flops_of_a_result = 64;
  const auto is_fixed = [&](const ArrayCounts& array) {
    return array.counts.global_atomics > 0 && double(array.bytes) < growing_share * bytes;
  };
  if (std::ranges::any_of(to.arrays, is_fixed)) return;
  if (double(to.total.flops) > flops_of_a_result * double(to.total.global_atomics))
    full.total.l2_atomic_steps =
        extend(from.total.l2_atomic_steps, to.total.l2_atomic_steps, data_steps);
  full.busiest_atomic_queue = load_on(Resource::atomics, target().card, full.total);
}

KernelCounts extend(const KernelCounts& from, const KernelCounts& to, double work_steps,
                    double data_steps) {
  const std::uint64_t blocks = extend(volume(from.grid), volume(to.grid), data_steps);
  constexpr std::uint64_t most_blocks = std::numeric_limits<std::uint32_t>::max();
  KernelCounts full{.name = to.name,
                    .grid = {std::uint32_t(std::min(blocks, most_blocks)), 1, 1},
                    .block = to.block,
                    .shared_bytes = to.shared_bytes,
                    .registers = to.registers,
                    .busiest_atomic_queue =
                        extend(from.busiest_atomic_queue, to.busiest_atomic_queue, work_steps),
                    .times = extend_times(from.times, to.times, work_steps, data_steps),
                    .is_scaled = true,
                    .lines = to.lines};
  for (const auto& [name, count] : count_fields())
    full.total.*count = extend(from.total.*count, to.total.*count,
                               follows_data(count, to.total) ? data_steps : work_steps);
  // A block that took long is no shorter among more.
  if (const double even = unhindered_clocks(full); even > 0)
    full.times.path_stretch = std::max(1.0, unhindered_clocks(to) / even);
  return full;
}

}  // namespace

std::vector<KernelCounts> extrapolate(const CountedProblem& smaller, const CountedProblem& larger,
                                      Work full) {
  const bool comparable = std::ranges::equal(smaller.launches, larger.launches, {},
                                             &KernelCounts::name, &KernelCounts::name);
  const Work from = comparable ? smaller.work : Work{}, to = larger.work;
  const double repeats = full.steps / to.steps;
  const double data_steps = (full.bytes / repeats - to.bytes) / (to.bytes - from.bytes);
  const double work_steps =
      to.flops > 0 ? (full.flops / repeats - to.flops) / (to.flops - from.flops) : data_steps;

  std::vector<KernelCounts> launches;
  launches.reserve(larger.launches.size());
  const KernelCounts nothing;
  for (std::size_t i = 0; i < larger.launches.size(); ++i) {
    const KernelCounts& before = comparable ? smaller.launches[i] : nothing;
    launches.push_back(extend(before, larger.launches[i], work_steps, data_steps));
    spread_atomics(before, larger.launches[i], to.bytes, data_steps, launches.back());
  }
  return launches;
}

}  // namespace kata::sim
