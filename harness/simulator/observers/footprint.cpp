#include "simulator/observers/footprint.hpp"

namespace kata::sim {

ByteSet& Footprint::bytes_for(const Access& access) {
  Region& region = *access.region;
  const std::lock_guard lock(mutex_);
  Print& print =
      prints_[{region.address, &region, access.step.site, access.kind, access.alignment}];
  if (!print.bytes)
    print = {&region,
             access.step.site,
             access.kind,
             access.ordering,
             std::make_shared<ByteSet>(region.size, access.alignment),
             region.version};
  return *print.bytes;
}

std::vector<Footprint::Print> Footprint::prints() const {
  std::vector<Print> all;
  for (const auto& [key, print] : prints_) all.push_back(print);
  return all;
}

Footprint::ByRegion Footprint::shared_with_host(bool writes) const {
  ByRegion shared;
  for (const auto& [key, print] : prints_) {
    if (!print.region->is_host_visible() || print.ordering.is_volatile ||
        print.ordering.system_scope || (print.kind != AccessKind::load) != writes)
      continue;
    const auto [entry, added] = shared.try_emplace(print.region, print.bytes);
    if (added) continue;
    auto both = std::make_shared<ByteSet>(print.region->size,
                                          std::min(entry->second->grain(), print.bytes->grain()));
    both->add(*entry->second);
    both->add(*print.bytes);
    entry->second = both;
  }
  return shared;
}

std::set<const Region*> Footprint::polled() const {
  std::set<const Region*> regions;
  for (const auto& [key, print] : prints_)
    if (print.ordering.signals() && print.kind != AccessKind::store) regions.insert(print.region);
  return regions;
}

void FootprintRecorder::on_access(const Access& access) {
  // A lookup reads its object and its texels from one site.
  Recent& recent = recent_[(access.step.site + access.region->is_object()) % recent_.size()];
  if (recent.site != access.step.site || recent.region != access.region ||
      recent.bytes->grain() != access.alignment)
    recent = {access.region, access.step.site, &footprint_.bytes_for(access)};
  recent.bytes->add(access);
}

}  // namespace kata::sim
