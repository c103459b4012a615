/// @file
/// How far a buffer of the check's own reaches, when it passes the answer a pointer into one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runner/wire/protocol.hpp"

namespace kata::judge {

/// A block that the check's code allocated, or at least `least` bytes of a static or a local
/// variable. A local one is taken to end at the next address on the stack, or with its frame.
std::optional<wire::Range> own_buffer_at(std::uint64_t address, std::size_t least);

}  // namespace kata::judge
