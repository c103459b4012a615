/// @file
/// Passes over a freshly decoded function.
#pragma once

#include "simulator/machine/instruction.hpp"

namespace kata::sim {

/// Turns guards such as `if (i >= n) return;` into exits. As jumps to the kernel's end they would
/// leave no code that all threads run, and hide that others skip a barrier.
void mark_bail_outs(Function& kernel);

/// Finds basic blocks, ranks, the last common work, and the volatile loads that loops spin on.
void analyse_control_flow(Function& function);

/// Lets values that live within one basic block share registers. Unoptimised PTX uses a new
/// register for every value, and a warp's would not fit in the host's cache.
void pack_registers(Function& function);

}  // namespace kata::sim
