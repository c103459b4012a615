/// @file
/// A GPU keeps what kernels print until the host waits for them, and drops it if the host never
/// does.
#pragma once

#include "simulator/machine/operation.hpp"

namespace kata::sim::runtime {

/// The launch has printed. It is reported if the program ends without having waited for it.
void note_unread_output(const OperationPtr& launch);

}  // namespace kata::sim::runtime
