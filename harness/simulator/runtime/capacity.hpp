/// @file
/// How much the simulator holds, whatever card it stands in for.
#pragma once

#include <cstddef>

namespace kata::sim::runtime {

constexpr int max_devices = 8;

/// On each device, and of pinned memory.
constexpr std::size_t memory_cap = std::size_t{2} << 30;

}  // namespace kata::sim::runtime
