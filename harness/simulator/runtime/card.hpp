/// @file
/// The simulated card: an H100's limits, at the compute capability that the PTX targets.
#pragma once

#include <cstddef>

#include "simulator/machine/chip.hpp"
#include "simulator/machine/launch.hpp"

namespace kata::sim::runtime::card {

constexpr int major = 8, minor = 0;
constexpr int max_devices = 8;

using chip::blocks_per_multiprocessor, chip::multiprocessors;
constexpr int warp_size = 32;
constexpr int threads_per_block = 1024,
              threads_per_multiprocessor = chip::warps_per_multiprocessor * warp_size;
constexpr int registers = 65536;  ///< For each multiprocessor, and so for each block.
constexpr Dim3 max_block{1024, 1024, 64}, max_grid{2147483647, 65535, 65535};

constexpr std::size_t shared_per_block = 48 << 10, shared_per_block_opt_in = 227 << 10;
constexpr std::size_t shared_per_multiprocessor = 228 << 10, shared_reserved_per_block = 1 << 10;

constexpr std::size_t pitch_alignment = 512, max_pitch = 2147483647;
constexpr int highest_priority = -5;

/// What the simulator holds on each device, and of pinned memory.
constexpr std::size_t memory_cap = std::size_t{2} << 30;
/// What the real card holds.
constexpr std::size_t real_memory = std::size_t{80} << 30;

}  // namespace kata::sim::runtime::card
