#include "simulator/model/extrapolate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simulator/machine/launch.hpp"

namespace kata::sim {
namespace {

/// Takes `steps` more steps of the size that led from `from` to `to`. Nothing shrinks.
std::uint64_t extend(std::uint64_t from, std::uint64_t to, double steps) {
  return std::llround(double(to) + steps * double(to - std::min(from, to)));
}

bool follows_data(std::uint64_t Counts::*count) {
  return count == &Counts::distinct_load_sectors || count == &Counts::distinct_store_sectors ||
         count == &Counts::dram_waits;
}

KernelCounts extend(const KernelCounts& from, const KernelCounts& to, double work_steps,
                    double data_steps) {
  const std::uint64_t blocks = extend(volume(from.grid), volume(to.grid), data_steps);
  constexpr std::uint64_t most_blocks = std::numeric_limits<std::uint32_t>::max();
  KernelCounts full{.name = to.name,
                    .grid = {std::uint32_t(std::min(blocks, most_blocks)), 1, 1},
                    .block = to.block,
                    .shared_bytes = to.shared_bytes,
                    .registers = to.registers};
  for (const auto queue : {&KernelCounts::busiest_address_float_atomics,
                           &KernelCounts::busiest_address_integer_atomics})
    full.*queue = extend(from.*queue, to.*queue, work_steps);
  for (const auto& [name, count] : count_fields())
    full.total.*count =
        extend(from.total.*count, to.total.*count, follows_data(count) ? data_steps : work_steps);
  return full;
}

}  // namespace

std::vector<KernelCounts> extrapolate(const CountedProblem& smaller, const CountedProblem& larger,
                                      Work full) {
  const bool comparable = std::ranges::equal(smaller.launches, larger.launches, {},
                                             &KernelCounts::name, &KernelCounts::name);
  const Work from = comparable ? smaller.work : Work{}, to = larger.work;
  const double data_steps = (full.bytes - to.bytes) / (to.bytes - from.bytes);
  const double work_steps =
      to.flops > 0 ? (full.flops - to.flops) / (to.flops - from.flops) : data_steps;

  std::vector<KernelCounts> launches;
  launches.reserve(larger.launches.size());
  for (std::size_t i = 0; i < larger.launches.size(); ++i)
    launches.push_back(extend(comparable ? smaller.launches[i] : KernelCounts{}, larger.launches[i],
                              work_steps, data_steps));
  return launches;
}

}  // namespace kata::sim
