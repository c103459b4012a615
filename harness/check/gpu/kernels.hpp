/// @file
/// The harness's own kernels. Each is launched on the default stream.
#pragma once

namespace kata::detail::gpu {

/// Fills every multiprocessor for a while, so that no kernel of any stream can start before the
/// ones queued behind it. Writes the clock that it saw to `clock_mhz`, on the device.
void hold_device(int microseconds, float* clock_mhz);

/// Nothing but independent FMAs. Returns their flops. `sink` is a float on the device.
double run_fma_chains(float* sink);

}  // namespace kata::detail::gpu
