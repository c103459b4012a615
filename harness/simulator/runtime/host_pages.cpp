#include "simulator/runtime/host_pages.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "simulator/runtime/devices.hpp"

namespace kata::sim::runtime {
namespace {

struct Registered : std::set<const Region*> {};

struct Mapped {
  std::map<const Region*, HostPages> pages;
  /// For managed allocations, the runs of offsets that still count as never written.
  std::map<const Region*, std::vector<std::pair<off_t, off_t>>> unwritten;
};

}  // namespace

Region& map_host_region(std::size_t size, Region::Kind kind) {
  const HostPages pages = host().map(size);
  Region& region = simulator().memory().adopt(pages.address, pages.data, size, kind);
  global<Mapped>().pages[&region] = pages;
  return region;
}

void leave_unwritten(const Region& managed) {
  managed.states->fill(0, managed.size, byte_never_written);
  global<Mapped>().unwritten[&managed] = {{0, managed.size}};
}

void define_touched_managed_pages() {
  Mapped& all = global<Mapped>();
  for (auto& [region, runs] : all.unwritten) {
    const HostPages& pages = all.pages.at(region);
    for (auto [first, end] : std::exchange(runs, {})) {
      const auto next = [&, end = end](off_t from, int what) {
        const off_t found = lseek(pages.file, pages.start + from, what);
        return found < 0 ? end : std::min(found - pages.start, end);
      };
      while (first < end) {
        const off_t touched = next(first, SEEK_DATA);
        if (touched > first) runs.emplace_back(first, touched);
        first = next(touched, SEEK_HOLE);
        region->states->fill(touched, first - touched, byte_defined);
      }
    }
  }
  std::erase_if(all.unwritten, [](const auto& entry) { return entry.second.empty(); });
}

void unmap_host_region(const Region& region) {
  Mapped& all = global<Mapped>();
  host().unmap(all.pages.at(&region), region.size);
  all.pages.erase(&region);
  all.unwritten.erase(&region);
}

bool is_registered(const Region& region) { return global<Registered>().contains(&region); }

Region& register_host_region(void* pointer, std::size_t size) {
  const auto address = reinterpret_cast<std::uint64_t>(pointer);
  Region& region =
      simulator().memory().adopt(address, host().pin(address, size), size, Region::Kind::pinned);
  global<Registered>().insert(&region);
  return region;
}

}  // namespace kata::sim::runtime
