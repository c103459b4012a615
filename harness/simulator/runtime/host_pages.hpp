/// @file
/// The host's pages behind pinned and managed memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulator/machine/memory.hpp"
#include "simulator/runtime/host.hpp"

namespace kata::sim::runtime {

/// Memory with two views: the program's at `address`, between inaccessible pages, and the
/// simulator's at `data`, which is never protected. Throws std::bad_alloc.
Region& map_host_region(std::size_t size, Region::Kind kind);

/// Drops the contents. The program's view stays reserved and inaccessible, so a late use faults.
void unmap_host_region(const Region& region);

/// Makes a new managed allocation count as never written. The host's stores are not seen, so a
/// whole page counts as written once anything has touched it.
void leave_unwritten(const Region& managed);
/// Catches up with the pages touched since the last call.
void define_touched_managed_pages();

/// Whether it is the program's own memory, pinned by cudaHostRegister.
bool is_registered(const Region& region);
Region& register_host_region(void* pointer, std::size_t size);

}  // namespace kata::sim::runtime
