/// @file
/// The size of the simulated GPU, which is an H100's.
#pragma once

namespace kata::sim::chip {

constexpr int multiprocessors = 132;
constexpr int warps_per_multiprocessor = 64, blocks_per_multiprocessor = 32;

}  // namespace kata::sim::chip
