#include "simulator/observers/undo.hpp"

#include <algorithm>

namespace kata::sim {

void Undo::on_access(const Access& access) {
  constexpr std::uint64_t page_bytes = 4096;
  if (!access.writes()) return;
  Region& region = *access.region;
  Saved& saved = saved_.try_emplace(&region, Saved{region.version}).first->second;
  std::uint64_t latest = UINT64_MAX;
  for (const int lane : Lanes(access.step.lanes)) {
    for (const std::uint64_t byte : {access.offset(lane), access.offset(lane) + access.size - 1}) {
      const std::uint64_t first = byte - byte % page_bytes;
      if (std::exchange(latest, first) == first) continue;
      Page& page = saved.pages[first];
      if (!page.data.empty()) continue;
      const std::size_t bytes = std::min(page_bytes, region.size - first);
      page.data.assign(region.data + first, region.data + first + bytes);
      if (region.states->are_defined(first, bytes)) continue;
      page.states.resize(bytes);
      region.states->read(first, bytes, page.states.data());
    }
  }
}

void Undo::end_launch() {
  for (const auto& [region, saved] : std::exchange(saved_, {})) {
    if (region->freed) continue;
    region->version = saved.version;
    for (const auto& [first, page] : saved.pages) {
      std::ranges::copy(page.data, region->data + first);
      if (page.states.empty())
        region->states->fill(first, page.data.size(), byte_defined);
      else
        region->states->write(first, page.states.size(), page.states.data());
    }
  }
}

}  // namespace kata::sim
