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

void HostFootprint::on_access(const Access& access) {
  const Region& region = *access.region;
  if (region.kind != Region::Kind::pinned && region.kind != Region::Kind::managed) return;
  auto& [first, end] =
      spans_.try_emplace({&region, access.kind != AccessKind::load}, UINT64_MAX, 0).first->second;
  for (const int lane : Lanes(access.step.lanes)) {
    first = std::min(first, (*access.offsets)[lane]);
    end = std::max(end, (*access.offsets)[lane] + access.size);
  }
}

std::vector<Extent> HostFootprint::extents(bool written) const {
  std::vector<Extent> found;
  for (const auto& [key, span] : spans_)
    if (key.second == written)
      found.push_back({key.first->address + span.first, span.second - span.first});
  return found;
}

}  // namespace kata::sim
