/// @file
/// Turns the host's faults on CUDA memory into findings. Any other fault remains a crash.
#pragma once

namespace kata::sim::runtime {

/// Puts our signal handlers in front, also of any that the program has installed since last time.
void watch_host_faults();

}  // namespace kata::sim::runtime
