#include "simulator/observers/read_only_loads.hpp"

namespace kata::sim {

void ReadOnlyLoads::on_access(const Access& access) {
  const Region& region = *access.region;
  if (region.space != Space::global) return;
  std::map<Site, ByteSet>& stores = written_[&region];
  if (access.writes())
    return stores.try_emplace(access.step.site, region.size, 1).first->second.add(access);
  const auto [known, is_new] = is_read_only_.try_emplace(access.step.site);
  if (is_new) known->second = code_->info(access.step.site).opcode->has("nc");
  if (!known->second) return;
  for (const auto& [site, bytes] : stores) check(access, site, bytes);
}

void ReadOnlyLoads::check(const Access& load, Site store, const ByteSet& written) {
  for (const int lane : Lanes(load.step.lanes)) {
    const auto offset = written.first_in(load.offset(lane), load.offset(lane) + load.size);
    if (!offset) continue;
    events::Finding* finding = log_.add("race", "read-only-load", load.step.site, store);
    if (finding == nullptr) return;
    Step step = load.step;
    step.lanes = lane_bit(lane);
    log_.witness(*finding, "access", step);
    finding->locations.push_back(log_.locate("write", store));
    finding->facts.emplace_back("offset", static_cast<std::int64_t>(*offset));
    return FindingLog::describe(*finding, *load.region);
  }
}

}  // namespace kata::sim
