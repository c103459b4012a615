#include "simulator/observers/site_traffic.hpp"

#include <algorithm>

namespace kata::sim {

void keep_worst(std::vector<RequestSample>& samples, const RequestSample& sample) {
  const auto badness = [](const RequestSample& each) {
    return std::pair(each.cost - each.ideal, std::popcount(each.lanes));
  };
  const auto rival = std::ranges::find_if(samples, [&](const RequestSample& other) {
    return other.shared == sample.shared && other.store == sample.store;
  });
  if (rival == samples.end())
    samples.push_back(sample);
  else if (badness(sample) > badness(*rival))
    *rival = sample;
}

RequestSample sample_of(const Access& access, const Request& request, std::uint32_t cost,
                        std::uint32_t ideal) {
  return {.shared = access.region->space == Space::shared,
          .store = access.kind == AccessKind::store,
          .merged = request.size > access.size,
          .array = access.region->name,
          .block = static_cast<std::uint32_t>(access.step.block),
          .warp = access.step.warp,
          .lanes = request.lanes,
          .size = request.size,
          .offsets = request.addresses,
          .cost = cost,
          .ideal = ideal};
}

}  // namespace kata::sim
