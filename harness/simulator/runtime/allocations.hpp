/// @file
/// The program's allocations, and the cap on them.
#pragma once

#include <cstddef>

#include "simulator/machine/memory.hpp"

namespace kata::sim::runtime {

/// Device, pinned or managed memory on the current device. `flags` are the call's own.
Region& allocate(std::size_t size, Region::Kind kind, unsigned flags = 0);
void register_host_memory(void* pointer, std::size_t size, unsigned flags);
unsigned allocation_flags(const Region& region);

/// The live allocation that starts at `pointer`, if `free_call` is the call that frees it.
/// Anything else is reported.
Region& allocation_to_free(const void* pointer, const char* free_call);
void release(Region& region);

/// Frees all that was allocated on the current device.
void release_device_allocations();
void release_allocations_if(bool (*chosen)(const Region&));

/// Whether the program has pinned or managed memory of its own, where it can see what kernels do.
bool shares_memory_with_host();

/// What is left under the current device's cap. A program that asks is then held to the answer.
std::size_t disclose_free_memory();

/// See set_memory_limit().
void limit_device_memory(std::size_t more_bytes);

/// Where an allocation last failed, if one has: the likely source of a null pointer.
const events::HostStack& last_refused_allocation();

}  // namespace kata::sim::runtime
