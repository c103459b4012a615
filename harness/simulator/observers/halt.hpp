/// @file
/// The finding for a launch that could not go on.
#pragma once

#include <cstdint>

#include "simulator/machine/machine.hpp"
#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

events::Finding describe_halt(const Halt& halt, const FindingLog& log, const RunOptions& options);

}  // namespace kata::sim
