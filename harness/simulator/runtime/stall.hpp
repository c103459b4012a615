/// @file
/// A kernel that spins on global memory which, so far, nothing changes.
///
/// On a GPU the host or another stream might yet release it. A kernel here runs when it is enqueued
/// and cannot be resumed, so the program goes on until that is settled: if anything could have
/// released it the run is `unsupported`, and if the host just waits for it, it hangs.
#pragma once

#include <set>

#include "simulator/machine/memory.hpp"
#include "simulator/runtime/clocks.hpp"

namespace kata::sim::runtime {

void stall(const OperationPtr& launch, const events::Finding& hang,
           const std::set<const Region*>& polled);

bool is_stalled(const Operation& operation);

/// Whether the operation is queued behind a stalled kernel. One that could run beside that kernel
/// ends the process.
bool waits_behind_stall(const Operation& operation);

/// Ends the process if the host cannot get as far as `clock` before a stalled kernel ends.
void judge_wait_for_stall(const Clock& clock);

[[noreturn]] void refuse_stalled_kernel();

}  // namespace kata::sim::runtime
