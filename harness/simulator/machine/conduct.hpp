/// @file
/// Reads off a kernel's code what it may do.
#pragma once

#include <span>

#include "simulator/machine/instruction.hpp"

namespace kata::sim {

/// For a kernel, followed by all that it can call.
Conduct conduct_of(std::span<const Function* const> functions);

}  // namespace kata::sim
