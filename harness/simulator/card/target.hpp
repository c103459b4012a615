/// @file
/// The GPU that the simulator stands in for: a card, at the compute capability that the PTX is for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "simulator/card/card.hpp"

namespace kata::sim {

/// The largest CUDA arrays and textures, in texels.
struct ArrayLimits {
  using Sides = std::array<std::uint32_t, 3>;

  Sides flat{131072, 65536, 0};
  Sides deep{16384, 16384, 16384}, deeper{8192, 8192, 32768};  ///< A 3-D array fits either.
  Sides layered{32768, 32768, 2048};                           ///< Cubemaps too.
  Sides mipmapped{32768, 32768, 16384};
  Sides pitched{131072, 65000, 2097120};  ///< The last is the pitch, in bytes.
  std::uint32_t linear = 1 << 30;
};

struct TargetCard {
  int capability = 0;  ///< Ten times the compute capability, as in `compute_80`.
  const Card& card;

  std::uint32_t threads_per_block = 1024;
  std::array<std::uint32_t, 3> max_block{1024, 1024, 64}, max_grid{2147483647, 65535, 65535};
  std::size_t shared_per_block = 48 << 10;  ///< Unless the kernel opts in to more.
  std::size_t constant_bytes = 64 << 10;
  std::size_t pitch_alignment = 512, max_pitch = 2147483647;
  std::size_t texture_pitch_alignment = 32;
  ArrayLimits arrays;
  int highest_priority = -5;
  std::uint32_t cluster_blocks = 8, cluster_blocks_opt_in = 16;

  std::size_t memory_bytes = 0;
  int memory_clock_khz = 0, memory_bus_bits = 0;
  std::size_t l2_bytes = 0, persisting_l2_bytes = 0, access_window_bytes = 0;

  [[nodiscard]] std::size_t shared_per_block_opt_in() const {
    return card.residency.shared_bytes - card.residency.reserved_shared_bytes;
  }
};

/// The one that this process simulates.
const TargetCard& target();
/// The card is as new as the newest code that the program holds.
void raise_target(int capability);
[[nodiscard]] inline bool has_clusters() { return target().capability >= 90; }

}  // namespace kata::sim
