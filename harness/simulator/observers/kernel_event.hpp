/// @file
/// A counted launch as the result JSON's `kernels` list holds it.
#pragma once

#include "simulator/counts.hpp"

namespace kata::sim {

/// Writes a "kernel" event: the launch's shape, every count under its own name, and
/// - `lines`: `file`, `line`, the counts that are not zero, and `samples` of its worst requests,
///   each with `space`, `access`, `array`, `block`, `warp`, `size`, `merged`, `cost`, `ideal`,
///   `group_lanes` and 32 `offsets`, null for a lane that takes no part;
/// - `cards`: its occupancy and estimated speed, as in model/estimate_event.hpp;
/// - `arrays`: `name`, and the counts that are not zero.
void emit_kernel_event(const KernelCounts& kernel);

}  // namespace kata::sim
