#include "simulator/runtime/spans.hpp"

#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/graph_memory.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/in_flight.hpp"
#include "simulator/runtime/mistake.hpp"
#include "simulator/runtime/stack_variables.hpp"

namespace kata::sim::runtime {
namespace {

Span locate_pageable(const char* argument, const Extent& extent) {
  const Fit fit = host().fit(extent.address, reach(extent));
  if (fit == Fit::unmapped) {
    misuse(extent.address == 0 ? "null-pointer" : "wild-pointer")
        .with("argument", argument)
        .at("refusal", last_refused_allocation())
        .refuse(cudaErrorInvalidValue);
  }
  if (fit != Fit::fits) {
    Mistake("out-of-bounds", "host-buffer")
        .with("argument", argument)
        .with("bytes", reach(extent))
        .refuse(cudaErrorInvalidValue);
  }
  const auto room = is_under_check() ? std::nullopt : room_in_stack_variable(extent.address);
  if (room && reach(extent) > *room) {
    Mistake("out-of-bounds", "stack-variable")
        .with("argument", argument)
        .with("bytes", reach(extent))
        .with("size", *room)
        .refuse(cudaErrorInvalidValue);
  }
  return {nullptr, extent, host().data_at(extent.address)};
}

}  // namespace

std::size_t saturated_product(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

std::size_t reach(const Extent& extent) {
  if (extent.rows == 0 || extent.width == 0) return 0;
  std::size_t bytes = 0;
  const bool overflows = __builtin_mul_overflow(extent.rows - 1, extent.pitch, &bytes) ||
                         __builtin_add_overflow(bytes, extent.width, &bytes);
  return overflows ? SIZE_MAX : bytes;
}

Region* region_at(std::uint64_t address) {
  Region* region = simulator().memory().find(address);
  if (region == nullptr || !is_registered(*region)) return region;
  // Around registered memory, and in its place afterwards, is the program's ordinary memory.
  return !region->freed && region->contains(address, 1) ? region : nullptr;
}

Span locate(const char* argument, const Extent& extent) {
  Region* region = region_at(extent.address);
  if (region == nullptr) return locate_pageable(argument, extent);
  const std::int64_t offset = extent.address - region->address;
  const bool gone = region->freed && graph_memory_of(*region) == nullptr;
  if (gone || !region->contains(extent.address, reach(extent))) {
    Mistake(gone ? "use-after-free" : "out-of-bounds", "call-argument")
        .with("argument", argument)
        .with("offset", offset)
        .with("bytes", reach(extent))
        .about(*region)
        .refuse(cudaErrorInvalidValue);
  }
  return {region, extent, region->data + offset};
}

void touch(const OperationPtr& operation, const Span& span, bool writes) {
  if (span.pageable() || reach(span.extent) == 0) return;
  if (span.region->freed)
    Mistake("use-after-free", "graph-memory").about(*span.region).refuse(cudaErrorInvalidValue);
  simulator().note_transfer(operation, *span.region, span.extent, writes);
  if (span.region->is_host_visible()) hold_in_flight(operation, *span.region, span.extent, writes);
}

void set_state(const Span& span, ByteState state) {
  if (ByteStates* states = span.states()) states->fill(span.offset(), span.extent.width, state);
}

}  // namespace kata::sim::runtime
