/// @file
/// How much the simulator holds, whatever card it stands in for.
#pragma once

#include <cstddef>

namespace kata::sim::runtime {

constexpr int max_devices = 8;

/// The memory of each device, for a program that adapts to it. Any other may have all of the
/// card's.
constexpr std::size_t disclosed_memory = std::size_t{2} << 30;

}  // namespace kata::sim::runtime
