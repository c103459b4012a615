/// @file
/// Passing on the events of a child process, if its parent finds them worth it.
#pragma once

#include <string_view>

namespace kata::events {

/// In the child: writes events to this descriptor from now on.
void divert(int descriptor);

/// In the parent: writes lines that the child wrote, of which `error_findings` are errors.
void relay(std::string_view lines, int error_findings);

}  // namespace kata::events
