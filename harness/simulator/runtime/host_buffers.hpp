/// @file
/// What can be known for certain about the size of one of the program's ordinary buffers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kata::sim::runtime {

/// Whether `bytes` from this mapped address run out of their static variable, their stack frame,
/// or the block from malloc or new that starts there. False when in doubt.
bool overruns_host_buffer(std::uint64_t address, std::size_t bytes);

}  // namespace kata::sim::runtime
