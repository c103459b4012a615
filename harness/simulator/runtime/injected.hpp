/// @file
/// The runtime's side of simulator/injection.hpp.
#pragma once

#include "simulator/runtime/call.hpp"

namespace kata::sim::runtime {

/// Runs the body of the API function `name`, and throws Failure if this call is the one to fail.
void run_or_inject(const char* name, Body body);

}  // namespace kata::sim::runtime
