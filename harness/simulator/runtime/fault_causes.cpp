// What a host fault on CUDA memory means. faults.cpp catches it.

#include <array>
#include <utility>

#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/faults.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/in_flight.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {
namespace {

/// Each step costs two signals. Once they are spent, a page that the host may partly use is left
/// open.
int steps_left = 50'000;

/// Where this thread's current instruction had pages opened: at most a source and a destination.
thread_local std::array<const Region*, 2> stepping{};

/// Ends the process with the finding for an access that no device work can explain.
[[noreturn]] void stop_at(const Region& region, const HostFault& fault) {
  // free() begins by reading the size that malloc() keeps just before a block.
  if (fault.address == region.address - sizeof(std::size_t) && fault.in_executable == 0) {
    misuse("host-free")
        .with("right_call", region.kind == Region::Kind::pinned ? "cudaFreeHost" : "cudaFree")
        .about(region)
        .stop();
  }
  Mistake mistake = !region.is_host_visible() ? Mistake("device-pointer", "host-access")
                    : region.freed            ? Mistake("use-after-free", "host-access")
                                              : Mistake("out-of-bounds", "host-access");
  mistake.with("action", fault.writes != 0 ? "writes" : "reads")
      .with("offset", fault.address - region.address)
      .about(region)
      .stop();
}

}  // namespace

AfterFault explain_fault(const HostFault& fault, const events::HostStack& where) {
  const Call call("the host", where);
  const std::uint64_t address = fault.address;
  const Region* region = simulator().memory().find(address);
  if (region == nullptr) return AfterFault::crash;
  const bool live = region->is_host_visible() && !region->freed;
  if (is_registered(*region)) {
    const bool ours = page_floor(address) >= region->address &&
                      address < page_floor(region->address + region->size);
    if (!live || !ours) return AfterFault::crash;
  } else if (!live || address - region->address >= page_ceiling(region->size)) {
    stop_at(*region, fault);
  }
  if (!admit_host_access(*region, address, fault.writes != 0) || steps_left == 0)
    return AfterFault::retry;
  --steps_left;
  stepping[stepping[0] != nullptr && stepping[0] != region] = region;
  return AfterFault::step;
}

void close_stepped_pages() {
  const Call call("the host");
  for (const Region* region : std::exchange(stepping, {}))
    if (region != nullptr) close_pages(*region);
}

}  // namespace kata::sim::runtime
