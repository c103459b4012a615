/// @file
/// Where the judged executable lies in memory, as opposed to the libraries that it has loaded.
#pragma once

#include <cstdint>

namespace kata::events {

struct Image {
  std::uint64_t base = 0, begin = UINT64_MAX, end = 0;

  bool contains(std::uint64_t address) const { return address >= begin && address < end; }
};

const Image& executable_image();

}  // namespace kata::events
