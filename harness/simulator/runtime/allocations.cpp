#include "simulator/runtime/allocations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <new>
#include <set>
#include <string_view>

#include "simulator/card/target.hpp"
#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/faults.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/in_flight.hpp"
#include "simulator/runtime/mistake.hpp"
#include "simulator/runtime/spans.hpp"
#include "simulator/trial.hpp"

namespace kata::sim::runtime {
namespace {

/// One device's memory, or all pinned memory.
struct Pool {
  std::size_t held = 0;
  std::size_t capacity = target().memory_bytes;  ///< Of the card that we stand for.
};

struct Allocations {
  std::map<const Region*, unsigned> live;  ///< With their flags.
  std::set<const Region*> lost_in_reset;
  std::array<Pool, max_devices> devices{};
  Pool pinned;
  bool cap_is_known = false;  ///< The program has asked for it, or is probing for it.
  events::HostStack refused_at;

  Pool& pool(Region::Kind kind, int device) {
    return kind == Region::Kind::pinned ? pinned : devices[device];
  }
};

/// Running out of memory is no finding, since programs probe for it. One that does, or that asks
/// what is free, will use all that it gets, so it is told of a small card.
void require_room(std::size_t size, const Pool& pool) {
  Allocations& all = global<Allocations>();
  const bool is_small_card = all.cap_is_known && running_trial() == nullptr;
  const std::size_t capacity =
      is_small_card ? std::min(pool.capacity, disclosed_memory) : pool.capacity;
  if (size <= capacity - std::min(pool.held, capacity)) return;
  all.cap_is_known = true;
  all.refused_at = this_call().where();
  throw Failure{cudaErrorMemoryAllocation};
}

Region& enrol(Region& region, unsigned flags) {
  region.device = this_thread().device;
  region.allocated_at = this_call().where();
  global<Allocations>().live[&region] = flags;
  watch_host_faults();
  return region;
}

std::string_view free_call_for(const Region& region) {
  if (is_registered(region)) return "cudaHostUnregister";
  return region.kind == Region::Kind::pinned ? "cudaFreeHost" : "cudaFree";
}

}  // namespace

Region& allocate(std::size_t size, Region::Kind kind, unsigned flags) {
  Pool& pool = global<Allocations>().pool(kind, this_thread().device);
  require_room(size, pool);
  try {
    Region& region = enrol(kind == Region::Kind::device ? simulator().memory().allocate(size)
                                                        : map_host_region(size, kind),
                           flags);
    if (kind == Region::Kind::managed) leave_unwritten(region);
    pool.held += size;
    record_allocation(region);
    return region;
  } catch (const std::bad_alloc&) {
    Mistake("unsupported", "memory-cap").with("bytes", size).stop();
  }
}

void register_host_memory(void* pointer, std::size_t size, unsigned flags) {
  const std::uint64_t first = address_of(pointer);
  for (const auto& [region, its_flags] : global<Allocations>().live) {
    if (region->address < first + size && first < region->address + region->size) {
      throw Failure{is_registered(*region) ? cudaErrorHostMemoryAlreadyRegistered
                                           : cudaErrorInvalidValue};
    }
  }
  enrol(register_host_region(pointer, size), flags);
}

unsigned allocation_flags(const Region& region) { return global<Allocations>().live.at(&region); }

Region& allocation_to_free(const void* pointer, const char* free_call) {
  Region* region = region_at(address_of(pointer));
  if (region == nullptr) {
    misuse("free-unknown")
        .refuse(free_call == std::string_view("cudaHostUnregister")
                    ? cudaErrorHostMemoryNotRegistered
                    : cudaErrorInvalidValue);
  }
  const auto refuse = [&](Mistake mistake) {
    mistake.about(*region).refuse(cudaErrorInvalidValue);
  };
  const Allocations& all = global<Allocations>();
  if (all.lost_in_reset.contains(region)) refuse(misuse("free-after-reset").as_warning());
  if (region->freed) refuse(misuse("double-free"));
  if (!all.live.contains(region)) refuse(misuse("free-not-allocated"));
  if (free_call != free_call_for(*region))
    refuse(misuse("wrong-free").with("right_call", std::string(free_call_for(*region))));
  if (region->address != address_of(pointer))
    refuse(misuse("free-inside").with("offset", address_of(pointer) - region->address));
  return *region;
}

void release(Region& region) {
  Allocations& all = global<Allocations>();
  all.live.erase(&region);
  retire_accesses(region);
  if (!is_registered(region)) {
    all.pool(region.kind, region.device).held -= region.size;
    record_release(region);
    if (region.is_host_visible()) unmap_host_region(region);
  } else {
    host().unpin(region.address);
  }
  region.freed_at = this_call().where();
  simulator().release(region);
}

void release_allocations_if(bool (*chosen)(const Region&)) {
  Allocations& all = global<Allocations>();
  for (const auto& [region, flags] : std::map(all.live)) {
    // A `__managed__` variable has no line of allocation, and lasts as long as the program.
    if (region->allocated_at.empty() || !chosen(*region)) continue;
    all.lost_in_reset.insert(region);
    release(*region_at(region->address));
  }
}

void release_device_allocations() {
  release_allocations_if(
      [](const Region& region) { return region.device == this_thread().device; });
}

bool shares_memory_with_host() {
  // Only a check names its pinned arrays, and it reads none of them after skipped work.
  return std::ranges::any_of(global<Allocations>().live, [](const auto& entry) {
    const Region& region = *entry.first;
    return region.kind == Region::Kind::managed ||
           (region.is_host_visible() && region.name.empty());
  });
}

std::size_t disclose_free_memory() {
  global<Allocations>().cap_is_known = true;
  const Pool& pool = global<Allocations>().devices[this_thread().device];
  // A trial's own arrays may be larger than the small card.
  const std::size_t given = running_trial() != nullptr ? pool.held : 0;
  const std::size_t capacity = std::min(pool.capacity, given + disclosed_memory);
  return capacity - std::min(pool.held, capacity);
}

void limit_device_memory(std::size_t more_bytes) {
  global<Allocations>().cap_is_known = false;
  for (Pool& pool : global<Allocations>().devices)
    pool.capacity = pool.held + std::min(more_bytes, target().memory_bytes - pool.held);
}

const events::HostStack& last_refused_allocation() { return global<Allocations>().refused_at; }

}  // namespace kata::sim::runtime
