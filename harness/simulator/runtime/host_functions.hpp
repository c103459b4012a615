/// @file
/// When a stream calls the program's own function.
///
/// The function may signal the program's threads, unseen by us, so once it has run the host counts
/// as having waited for all before it. It therefore runs as late as it can: until then, a thread
/// that touches those results has certainly not waited. A program that does wait for such a signal
/// makes no call that would bring it on, so after a moment another thread calls the function, and
/// from then on each is called at once.
#pragma once

#include "simulator/runtime/clocks.hpp"

namespace kata::sim::runtime {

/// Calls those that were put off, and that work at this clock comes after.
void call_host_functions_before(const Clock& clock);

}  // namespace kata::sim::runtime
