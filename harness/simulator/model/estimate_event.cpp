#include "simulator/model/estimate_event.hpp"

#include <span>

#include "simulator/model/estimate.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

schema::CardEstimate describe(const Card& card, std::span<const KernelCounts> launches, Work work) {
  Estimate total;
  Occupancy resident;
  double longest = 0;
  for (const KernelCounts& launch : launches) {
    const Estimate part = estimate(card, launch);
    total += part;
    if (part.seconds > longest) resident = occupancy(card, launch);
    longest = std::max(longest, part.seconds);
  }
  std::map<std::string, double> limits;
  for (const Limit& limit : total.limits) limits[std::string(limit.resource)] = limit.seconds * 1e3;
  return {.gpu_name = std::string(card.name),
          .calibrated = card.calibrated,
          .ms = total.seconds * 1e3,
          .gflops = work.flops / total.seconds / 1e9,
          .gbs = work.bytes / total.seconds / 1e9,
          .peak_gflops = card.peak_flops() / 1e9,
          .peak_gbs = card.dram_bytes_per_second / 1e9,
          .percent_of_peak = 100 * work.flops / total.seconds / card.peak_flops(),
          .limiter = std::string(total.limiter().resource),
          .limits = limits,
          .occupancy = resident.fraction,
          .occupancy_limiter = std::string(resident.limiter)};
}

CardEstimates on_every_card(std::span<const KernelCounts> launches, Work work) {
  CardEstimates estimates;
  for (const Card& card : cards())
    estimates[std::string(card.key)] = describe(card, launches, work);
  return estimates;
}

}  // namespace

CardEstimates describe_estimates(const KernelCounts& kernel) {
  const Counts& counts = kernel.total;
  const auto sectors = counts.distinct_load_sectors + counts.distinct_store_sectors;
  return on_every_card({&kernel, 1}, {double(counts.flops), double(sectors * sector_bytes)});
}

void emit_estimate_event(const std::string& name, const CountedProblem& smaller,
                         const CountedProblem& larger, Work full) {
  const std::vector<KernelCounts> launches = extrapolate(smaller, larger, full);
  if (launches.empty()) return;
  emit(schema::Estimate{.name = name,
                        .flops = full.flops,
                        .bytes = full.bytes,
                        .cards = on_every_card(launches, full)});
}

}  // namespace kata::sim
