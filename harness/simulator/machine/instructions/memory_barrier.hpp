/// @file
/// What a copy does to an `mbarrier` as it ends.
#pragma once

#include "simulator/machine/execution.hpp"

namespace kata::sim {

/// For one lane, at a shared address.
void deliver_bytes(Execution& execution, int lane, std::uint64_t barrier, std::uint32_t bytes);

}  // namespace kata::sim
