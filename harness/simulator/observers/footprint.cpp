#include "simulator/observers/footprint.hpp"

#include <algorithm>

namespace kata::sim {

void Undo::on_access(const Access& access) {
  const Region& region = *access.region;
  if (access.kind == AccessKind::load || region.space != Space::global || saved_.contains(&region))
    return;
  saved_[&region] = {{region.data, region.data + region.size},
                     {region.state, region.state + region.size}};
}

void Undo::end_launch() {
  for (const auto& [region, contents] : saved_) {
    std::ranges::copy(contents.first, region->data);
    std::ranges::copy(contents.second, region->state);
  }
  saved_.clear();
}

void Footprint::on_access(const Access& access) {
  const Region& region = *access.region;
  const Ordering& ordering = access.ordering;
  if ((ordering.strong || ordering.is_volatile) && access.kind != AccessKind::store &&
      region.space == Space::global)
    polled.insert(&region);
  if (region.kind != Region::Kind::pinned && region.kind != Region::Kind::managed) return;
  if (ordering.is_volatile || ordering.system_scope) return;
  std::shared_ptr<ByteSet>& bytes =
      (access.kind == AccessKind::load ? host_reads : host_writes)[&region];
  if (!bytes) bytes = std::make_shared<ByteSet>();
  for (const int lane : Lanes(access.step.lanes)) bytes->add((*access.offsets)[lane], access.size);
}

}  // namespace kata::sim
