/// @file
/// The check's part in a trace: which run it is of, and what the right answer is made from.
#pragma once

#include <string>

#include "check/expect.hpp"

namespace kata::detail {

class Storage;

/// The first selected run that has what was asked for is traced. `element` may be empty.
void enable_tracing(const std::string& element);

// These bracket a call of the student's function.
void begin_tracing(const std::string& label);
void end_tracing();

/// If the traced element is in this output, tells what the oracle reads for it.
void announce_needs(const Storage& out, const Oracle& oracle);

}  // namespace kata::detail
