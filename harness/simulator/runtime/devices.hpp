/// @file
/// The simulator, and what the runtime keeps for each of its devices.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "simulator/runtime/call.hpp"
#include "simulator/simulator.hpp"

namespace kata::sim::runtime {

struct Device {
  /// A failed kernel's error, which every later piece of work returns until the device is reset.
  cudaError_t sticky_error = cudaSuccess;
  std::uint64_t peers = 0;  ///< A bit for each device whose memory its kernels may touch.
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  /// By cudaLimit.
  std::array<std::size_t, 7> limits{1024, 8'650'752, 8 << 20, 0, 2048, 64, 9'830'400};
};

Simulator& simulator();

/// Fails with cudaErrorInvalidDevice and no finding, since programs probe for devices.
Device& device(int ordinal);
inline Device& current_device() { return device(this_thread().device); }

/// Fails with the current device's sticky error, if it has one.
void require_healthy_device();

}  // namespace kata::sim::runtime
