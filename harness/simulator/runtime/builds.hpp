/// @file
/// The optimised builds of the program's files, which the simulator gets beside their `-G` code.
#pragma once

#include <string>
#include <vector>

namespace kata::sim::runtime {

/// Links files that were compiled with `-rdc=true`. Where a device linker would have refused them,
/// it ends the process with that finding.
std::string link_optimised(const std::vector<std::string>& units);

}  // namespace kata::sim::runtime
