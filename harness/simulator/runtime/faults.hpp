/// @file
/// Turns the host's faults on CUDA memory into findings. Any other fault remains a crash.
#pragma once

#include <cstdint>

#include "events/finding.hpp"

namespace kata::sim::runtime {

struct HostFault {
  std::uint64_t address = 0;
  std::uint32_t writes = 0, in_executable = 0;
};

/// `step` tries the instruction again, and then wants close_stepped_pages().
enum class AfterFault : std::uint8_t { crash, retry, step };

/// The handlers call these two. In the runner they ask the judge.
AfterFault explain_fault(const HostFault& fault, const events::HostStack& where);
void close_stepped_pages();

/// Puts our signal handlers in front, also of any that the program has installed since last time.
void watch_host_faults();

}  // namespace kata::sim::runtime
