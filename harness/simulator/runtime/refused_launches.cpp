#include "simulator/runtime/refused_launches.hpp"

#include <algorithm>
#include <vector>

#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {
namespace {

struct Refusal {
  const void* stub = nullptr;
  events::HostStack where;
  bool is_returned = false, was_read = false, was_worded = false;
};

struct Refusals : std::vector<Refusal> {};

void report_handled(const Refusal& refusal) {
  const Call call("the launch", refusal.where);
  Mistake("invalid-launch", "handled").as_warning().report();
}

[[gnu::destructor]] void report_expected_refusals() {
  const Call call("exit", {});
  for (const Refusal& refusal : global<Refusals>())
    if (refusal.was_read && !refusal.was_worded) report_handled(refusal);
}

}  // namespace

void note_refused_launch(const void* stub, bool is_returned) {
  if (is_under_check()) return;
  const events::HostStack& where = this_call().where();
  std::erase_if(global<Refusals>(), [&](const Refusal& old) { return old.where == where; });
  global<Refusals>().push_back({stub, where, is_returned});
}

void note_accepted_launch(const void* stub) {
  std::erase_if(global<Refusals>(), [&](const Refusal& refusal) {
    if (refusal.stub != stub) return false;
    if (refusal.was_read || refusal.is_returned) report_handled(refusal);
    return true;
  });
}

void note_error_read() {
  const Call call("cudaGetLastError");
  if (!global<Refusals>().empty()) global<Refusals>().back().was_read = true;
}

void note_error_worded() {
  const Call call("cudaGetErrorString");
  for (Refusal& refusal : global<Refusals>()) refusal.was_worded |= refusal.was_read;
}

}  // namespace kata::sim::runtime
