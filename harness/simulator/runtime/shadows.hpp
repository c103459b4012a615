/// @file
/// Finds a `__device__` or `__constant__` variable that the host has filled through a pointer, as
/// `memcpy` does. That changes only the host's stand-in for it.
#pragma once

#include "simulator/observers/footprint.hpp"
#include "simulator/runtime/binaries.hpp"

namespace kata::sim::runtime {

/// Reports the variables that a launch read as zeros, though their stand-ins hold something.
void check_shadows(Binary& binary, const Footprint& footprint);

}  // namespace kata::sim::runtime
