/// @file
/// The steps of a run, of which kata::run, kata::count and kata::measure are made.
#pragma once

#include <string>

#include "check/run.hpp"
#include "simulator/control.hpp"

namespace kata::detail {

/// Settles the run before, and announces this one.
void begin_run(const std::string& label);

void reset_arrays();

/// Calls the student's function. An exception from it is a finding.
void call_student(const Call& call);

/// Waits for the devices that the student may have used. A fault on one is a finding.
void wait_for_student();

/// Fails if an input was changed or memory round an array was written.
void inspect_arrays();

void read_outputs();

/// On the simulator, the first is searched for bugs and the second is counted. A GPU has only one.
enum class Build { unoptimised, optimised };

/// All of the above, with what the lesson does not allow refused.
sim::Activity run_once(const std::string& label, const Call& call, Build build);

/// A run of the optimised build, for a budget or an estimate.
sim::Activity count_once(const std::string& label, const Call& call);

/// Judges what had to wait for the run's expectations, and stops after a simulator finding.
void settle_run();

}  // namespace kata::detail
