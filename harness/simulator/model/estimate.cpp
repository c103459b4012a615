#include "simulator/model/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/card/target.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/model/unit_time.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

using enum Resource;

/// The blocks that start together, and how many of them the fullest multiprocessor gets.
struct Wave {
  double blocks = 0, each = 0;
};

/// All in clocks.
class LaunchModel {
 public:
  LaunchModel(const Card& card, const KernelCounts& kernel)
      : card_(card), kernel_(kernel), blocks_(double(volume(kernel.grid))) {}

  /// Adds `count` such waves, one after another.
  void add(const Wave& wave, double count, Estimate& total) const {
    const BlockTimes& times = kernel_.times;
    const double cold = 1 - kernel_.l2_start.cached_share;
    const double of_card = wave.blocks / blocks_, of_one = wave.each / blocks_ * times.work_stretch;
    const double saved = times.in_dram * (1 - cold);
    const auto of_a_block = [&](double sum) {
      return (sum - saved) / blocks_ * times.path_stretch;
    };

    Estimate own;
    own[dram] = (load(dram) + write_back_clocks()) * cold * of_card;
    own[l2] = std::max(load(l2) * of_card, link_clocks(kernel_.total) * of_one);
    own[host_link] = load(host_link) * of_card;
    own[atomics] = kernel_.busiest_atomic_queue * of_card;
    own[l1] = load(l1) * of_one;
    for (const Resource unit : {arithmetic, issue, tensor_cores})
      own[unit] = load(unit) * wave.each / blocks_ * times.scheduler_stretch;
    own[starting_blocks] = wave.each * measured::block_start;
    const double for_memory = load(memory_latency), for_results = load(instruction_latency);
    own[memory_latency] =
        of_a_block(times.path) * for_memory / std::max(1.0, for_memory + for_results);
    own[instruction_latency] = of_a_block(times.path) - own[memory_latency];

    const double holding = card_.has_wgmma ? own[tensor_cores] * mma_share() : 0;
    const double units =
        UnitClocks{own[issue], own[arithmetic], own[tensor_cores], own[l1], holding}.together();
    const auto with_l2_busy = [&](double in_l2) {
      const double in_memory = overlapped(std::max(own[dram], own[host_link]), in_l2);
      return std::max(own[starting_blocks],
                      shared_time(of_a_block(times.alone), units, wave.each, in_memory));
    };
    const double clocks = with_l2_busy(std::max(own[atomics], own[l2] + load(atomics) * of_card));
    // The queues stand empty until the first wave has come to its atomics.
    const double first =
        std::max(clocks, own[atomics] + with_l2_busy(own[l2]) *
                                            (total.seconds == 0 ? times.share_before_atomics : 0));

    const double to_seconds = count / card_.clock_hz;
    total.seconds += clocks * to_seconds + (first - clocks) / card_.clock_hz;
    for (std::size_t i = 0; i < resource_count; ++i) total.limits[i] += own.limits[i] * to_seconds;
  }

 private:
  /// To make room for its loads. Its own stores, which stay in the cache, make up for some.
  [[nodiscard]] double write_back_clocks() const {
    const Counts& counts = kernel_.total;
    const double loads =
        std::max(0.0, double(counts.dram_load_sectors) - double(counts.dram_store_sectors));
    const double held = measured::l2_private_share * double(target().l2_bytes) / sector_bytes;
    const double sectors =
        kernel_.l2_start.dirty_share * std::min(measured::write_back_share * loads, held);
    return load_on(dram, card_, {.dram_store_sectors = std::uint64_t(sectors)});
  }

  /// Of the flops on tensor cores: those that are not from `wgmma`.
  [[nodiscard]] double mma_share() const {
    const Counts& counts = kernel_.total;
    return 1 - double(counts.warpgroup_flops) / std::max<double>(1, counts.tensor_flops);
  }

  [[nodiscard]] double load(Resource resource) const {
    return load_on(resource, card_, kernel_.total);
  }

  const Card& card_;
  const KernelCounts& kernel_;
  double blocks_;
};

}  // namespace

Resource Estimate::limiter() const {
  return Resource(std::ranges::max_element(limits) - limits.begin());
}

Estimate& Estimate::operator+=(const Estimate& next) {
  seconds += next.seconds;
  for (std::size_t i = 0; i < resource_count; ++i) limits[i] += next.limits[i];
  return *this;
}

Estimate estimate(const Card& card, const KernelCounts& kernel) {
  const double blocks = double(volume(kernel.grid)), resident = resident_blocks(card, kernel);
  const Wave full{std::min(blocks, resident * card.multiprocessors), resident};
  const double waves = kernel.is_scaled ? blocks / full.blocks : std::floor(blocks / full.blocks);
  const double rest = kernel.is_scaled ? 0 : blocks - waves * full.blocks;

  Estimate total;
  const LaunchModel model(card, kernel);
  model.add(full, waves, total);
  if (rest > 0) model.add({rest, std::ceil(rest / card.multiprocessors)}, 1, total);

  const double shared = std::max({total[dram], total[l2], total[atomics]}) / total.seconds;
  total.share_of_card = std::clamp(blocks / card.multiprocessors, std::min(shared, 1.0), 1.0);
  total.seconds += total[launch] =
      measured::launch_seconds +
      (total[dram] > 0 ? measured::cold_start_seconds * (1 - kernel.l2_start.cached_share) : 0);
  return total;
}

}  // namespace kata::sim
