/// @file
/// The log of what the program did, which take_activity() hands to a lesson's check.
#pragma once

#include "simulator/control.hpp"
#include "simulator/machine/memory.hpp"
#include "simulator/machine/operation.hpp"

namespace kata::sim::runtime {

/// Until this is called nothing is logged, so that a long program with no check does not grow.
void start_logging_activity();
/// Whether the program is a lesson's check, with an answer.
bool is_under_check();
Activity take_logged_activity();

void record_launch(const OperationPtr& operation, LaunchRecord launch);
void record_copy(const OperationPtr& operation, CopyRecord copy);
void record_library_call(const OperationPtr& operation);
void record_allocation(const Region& region);
void record_release(const Region& region);

}  // namespace kata::sim::runtime
