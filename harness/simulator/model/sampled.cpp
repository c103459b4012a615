#include "simulator/model/sampled.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/card/target.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

std::uint64_t times(std::uint64_t count, double factor) {
  return std::llround(double(count) * factor);
}

Counts times(Counts counts, double factor) {
  for (const auto& [name, count] : count_fields()) counts.*count = times(counts.*count, factor);
  return counts;
}

/// Takes from `total` what the array's scaled counts have too many, as its blocks share sectors.
void limit_to_size(ArrayCounts& array, double waves, Counts& total) {
  const double sectors = std::ceil(double(array.bytes) / sector_bytes);
  const bool stays = double(array.bytes) < measured::l2_share * double(target().l2_bytes);
  const auto lower = [&](std::uint64_t Counts::*count, double share) {
    const std::uint64_t excess = times(array.counts.*count, std::max(0.0, 1 - share));
    array.counts.*count -= excess;
    total.*count -= std::min(excess, total.*count);
  };
  for (const auto& [distinct, in_dram] :
       {std::pair(&Counts::distinct_load_sectors, &Counts::dram_load_sectors),
        std::pair(&Counts::distinct_store_sectors, &Counts::dram_store_sectors)}) {
    const double share = sectors / std::max<double>(1, array.counts.*distinct);
    lower(distinct, share);
    lower(in_dram, share * (stays ? 1 : waves));
  }
}

}  // namespace

void GridWork::add_block(std::uint64_t block, double work) {
  const bool is_next = block == first_blocks_ && spread_blocks_ == 0;
  ++(is_next ? first_blocks_ : spread_blocks_);
  (is_next ? first_work_ : spread_work_) += work;
}

double GridWork::of_all(std::uint64_t blocks) const {
  const double each = spread_blocks_ > 0 ? spread_work_ / double(spread_blocks_)
                                         : first_work_ / double(first_blocks_);
  return first_work_ + each * double(blocks - first_blocks_);
}

void scale_to_whole_grid(KernelCounts& kernel, double factor, double for_times) {
  const Card& card = target().card;
  const double waves =
      std::ceil(double(volume(kernel.grid)) / card.multiprocessors / resident_blocks(card, kernel));
  Counts& total = kernel.total = times(kernel.total, factor);
  const Counts unlimited = total;
  for (ArrayCounts& array : kernel.arrays) {
    array.counts = times(array.counts, factor);
    limit_to_size(array, waves, total);
  }
  const auto kept = [&](std::uint64_t Counts::*count) {
    return double(total.*count) / std::max<double>(1, unlimited.*count);
  };
  const double kept_fetches = kept(&Counts::dram_load_sectors);
  for (const auto count : {&Counts::dram_scattered_lines, &Counts::dram_waits})
    total.*count = times(total.*count, kept_fetches);
  for (LineCounts& line : kernel.lines)
    for (const auto& [name, count] : count_fields())
      line.counts.*count = times(line.counts.*count, factor * kept(count));

  kernel.busiest_atomic_queue *= factor;
  const double saved = kernel.times.in_dram * (1 - kept_fetches);
  kernel.times = {.path = (kernel.times.path - saved) * for_times,
                  .alone = (kernel.times.alone - saved) * for_times,
                  .in_dram = (kernel.times.in_dram - saved) * for_times,
                  .share_before_atomics = kernel.times.share_before_atomics};
}

}  // namespace kata::sim
