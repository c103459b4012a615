#include "simulator/runtime/activity.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "simulator/runtime/call.hpp"
#include "simulator/runtime/capacity.hpp"

namespace kata::sim::runtime {
namespace {

struct Log {
  Activity activity;
  std::vector<OperationPtr> copies;  ///< One for each of the activity's.
  std::vector<OperationPtr> computations;
  std::set<const Region*> held;
  std::array<std::size_t, max_devices> held_bytes{};
};

bool logging = false;

bool unordered(const Operation& a, const Operation& b) { return !a.precedes(b) && !b.precedes(a); }

}  // namespace

void start_logging_activity() { logging = true; }

bool is_under_check() { return logging; }

Activity take_logged_activity() {
  Log log = std::exchange(global<Log>(), {});
  for (std::size_t i = 0; i < log.copies.size(); ++i) {
    log.activity.copies[i].overlaps_kernel =
        !log.copies[i]->is_staged &&
        std::any_of(log.computations.begin(), log.computations.end(),
                    [&](const OperationPtr& other) { return unordered(*log.copies[i], *other); });
  }
  for (const std::size_t bytes : log.held_bytes) log.activity.leaked_bytes += bytes;
  return std::move(log.activity);
}

void record_launch(const OperationPtr& operation, LaunchRecord launch) {
  if (!logging) return;
  global<Log>().activity.launches.push_back(std::move(launch));
  global<Log>().computations.push_back(operation);
}

void record_copy(const OperationPtr& operation, CopyRecord copy) {
  if (!logging) return;
  global<Log>().activity.copies.push_back(std::move(copy));
  global<Log>().copies.push_back(operation);
}

void record_library_call(const OperationPtr& operation) {
  if (!logging) return;
  global<Log>().activity.library_calls.push_back({operation->name, operation->where});
  global<Log>().computations.push_back(operation);
}

void record_allocation(const Region& region) {
  if (!logging || region.kind == Region::Kind::pinned) return;
  Log& log = global<Log>();
  ++log.activity.allocations;
  log.held.insert(&region);
  log.held_bytes[region.device] += region.size;
  log.activity.peak_device_bytes =
      std::max(log.activity.peak_device_bytes, log.held_bytes[region.device]);
}

void record_release(const Region& region) {
  Log& log = global<Log>();
  if (log.held.erase(&region) > 0) log.held_bytes[region.device] -= region.size;
}

}  // namespace kata::sim::runtime
