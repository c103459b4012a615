/// @file
/// The lines of a kernel that have code, none of which ran.
#pragma once

#include "simulator/counts.hpp"
#include "simulator/machine/instruction.hpp"

namespace kata::sim {

/// Adds them to `counts.lines`, with every count zero.
void add_idle_lines(KernelCounts& counts, const Function& kernel);

}  // namespace kata::sim
