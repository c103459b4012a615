/// @file
/// The memory behind a pointer that the program gave to a copy, a fill or a library call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulator/machine/memory.hpp"
#include "simulator/machine/operation.hpp"

namespace kata::sim::runtime {

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

/// At most SIZE_MAX.
std::size_t saturated_product(std::size_t a, std::size_t b);

/// The bytes from an extent's first to its last; at most SIZE_MAX.
std::size_t reach(const Extent& extent);

/// The region, live or freed, that the address belongs to. Null for ordinary host memory.
Region* region_at(std::uint64_t address);

/// Memory that is known to exist.
struct Span {
  Region* region = nullptr;  ///< Null for ordinary, pageable host memory.
  Extent extent;
  std::byte* data = nullptr;  ///< Null for pageable memory in another process: see host.hpp.

  [[nodiscard]] bool pageable() const { return region == nullptr; }
  [[nodiscard]] bool device_only() const { return region && !region->is_host_visible(); }
  /// Of its first byte in its region.
  [[nodiscard]] std::size_t offset() const { return extent.address - region->address; }
  /// Null where the host can write, unseen by us.
  [[nodiscard]] ByteStates* states() const { return device_only() ? region->states : nullptr; }
};

/// Reports a null, wild or freed pointer and an overrun, by the argument's name.
Span locate(const char* argument, const Extent& extent);

/// Tells the race detectors that an operation reads or writes the span. A graph's memory, which
/// locate() accepts at any time so that a node can name it, must be allocated by now.
void touch(const OperationPtr& operation, const Span& span, bool writes);

/// Gives every byte of a span of one row this state.
void set_state(const Span& span, ByteState state);

}  // namespace kata::sim::runtime
