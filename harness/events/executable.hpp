/// @file
/// Where the judged executable lies in memory, as opposed to the libraries that it has loaded.
#pragma once

#include <cstdint>
#include <span>

#include "events/finding.hpp"

namespace kata::events {

struct Image {
  std::uint64_t base = 0, begin = UINT64_MAX, end = 0;

  bool contains(std::uint64_t address) const { return address >= begin && address < end; }
};

const Image& executable_image();

/// Like the other, but it allocates nothing. Returns how many frames there are.
std::size_t capture_host_stack(std::span<std::uint64_t, 64> stack);

inline constexpr std::uint64_t past_any_executable = std::uint64_t{1} << 48;

/// For the judge, whose findings are about the runner's executable. From now on a host stack is
/// whatever `frames` then holds, followed by this process's own, moved to where no line is.
void speak_for_runner(const HostStack& frames);

}  // namespace kata::events
