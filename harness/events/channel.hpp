/// @file
/// The one way out of a judged process: JSON lines on a descriptor that the grader opened.
///
/// `KATA_REPORT_FD` names the descriptor (default: stderr), and `KATA_REPORT_TOKEN` a word that
/// every line repeats. Both are read and wiped before any of the student's code runs. A line is
/// written at once, so a crash loses nothing that came before it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "events/finding.hpp"

namespace kata::events {

/// Writes `fields` as one line, with `"event": event` added.
void emit(std::string_view event, nlohmann::json fields);

/// Writes a "finding" event.
void emit(const Finding& finding);

/// How many findings of error severity this process has written.
int error_count();

/// Writes the finding and a "stopped" event, flushes stdout and ends the process.
[[noreturn]] void stop(const Finding& finding);

}  // namespace kata::events
