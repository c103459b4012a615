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

/// All of the above, with what the lesson does not allow refused.
sim::Activity run_once(const std::string& label, const Call& call, bool counting);

/// Judges what had to wait for the run's expectations, and stops after a simulator finding.
void settle_run();

/// "[3]" for a vector, "[3][5]" for a matrix.
std::string subscript(int row, int col, int cols);

}  // namespace kata::detail
