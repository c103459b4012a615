#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/call.hpp"
#include "simulator/runtime/spans.hpp"
#include "simulator/trace/control.hpp"
#include "simulator/trace/tracer.hpp"

namespace kata::sim {

void begin_trace(const std::vector<TracedArray>& arrays) {
  const runtime::Call call("the check");
  std::vector<std::pair<TracedArray, const Region*>> reachable;
  for (const TracedArray& array : arrays)
    if (const Region* region = runtime::region_at(runtime::address_of(array.first)))
      reachable.emplace_back(array, region);
  trace::begin(reachable);
}

bool end_trace() {
  const runtime::Call call("the check");
  return trace::end();
}

}  // namespace kata::sim
