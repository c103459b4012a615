/// @file
/// What device 0 is, and how fast it can go.
#pragma once

#include "check/detail/speed.hpp"

namespace kata::detail::gpu {

Card identify_card();

/// By FMA chains and a device-to-device copy, for a card with no nominal peak.
Peak measure_peak();

/// GB/s of a copy from pinned host memory.
double measure_link();

}  // namespace kata::detail::gpu
