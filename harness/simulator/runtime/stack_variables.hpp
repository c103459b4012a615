/// @file
/// The variables in the calling thread's stack, from the executable's debugging information.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace kata::sim::runtime {

/// The bytes from this address to the end of the variable that holds it, if one is known to.
std::optional<std::size_t> room_in_stack_variable(std::uint64_t address);

}  // namespace kata::sim::runtime
