#include "simulator/runtime/unread_output.hpp"

#include <map>

#include "simulator/runtime/clocks.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {
namespace {

/// The latest in each lane.
struct Printers : std::map<std::size_t, OperationPtr> {};

[[gnu::destructor]] void report_unread_output() {
  const Call exit("exit", {});
  for (const auto& [lane, launch] : global<Printers>()) {
    if (host_has_waited_for(launch->after)) continue;
    const Call call("the launch", launch->where);
    misuse("exit-before-output").with("kernel", launch->name).as_warning().report();
  }
}

}  // namespace

void note_unread_output(const OperationPtr& launch) { global<Printers>()[launch->stream] = launch; }

}  // namespace kata::sim::runtime
