#include "simulator/runtime/stall.hpp"

#include <cstdlib>
#include <string_view>

#include "events/channel.hpp"
#include "simulator/runtime/call.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/in_flight.hpp"

namespace kata::sim::runtime {
namespace {

struct Stall {
  OperationPtr launch;
  events::Finding hang;
};

}  // namespace

void stall(const OperationPtr& launch, const events::Finding& hang,
           const std::set<const Region*>& polled) {
  global<Stall>() = {launch, hang};
  for (const Region* region : polled) {
    if (is_registered(*region)) refuse_stalled_kernel();  // Not all of it can be watched.
    if (region->is_host_visible())
      hold_in_flight(launch, *region, {region->address, region->size}, false);
  }
  std::atexit([] { events::stop(global<Stall>().hang); });
}

bool is_stalled(const Operation& operation) { return global<Stall>().launch.get() == &operation; }

bool waits_behind_stall(const Operation& operation) {
  const OperationPtr& launch = global<Stall>().launch;
  if (launch && !launch->precedes(operation)) refuse_stalled_kernel();
  return launch != nullptr;
}

void judge_wait_for_stall(const Clock& clock) {
  const auto& [launch, hang] = global<Stall>();
  if (!launch || !launch->precedes({.after = clock})) return;
  // A query would not block on a GPU, and nor would the program's other threads.
  if (std::string_view(this_call().name()).ends_with("Query") || host().has_other_threads())
    refuse_stalled_kernel();
  events::stop(hang);
}

void refuse_stalled_kernel() {
  const auto& [launch, hang] = global<Stall>();
  events::Finding finding = hang;
  finding.kind = "unsupported";
  finding.variant = "stall";
  finding.locations.push_back({.role = "call", .host = this_call().where()});
  events::stop(finding);
}

}  // namespace kata::sim::runtime
