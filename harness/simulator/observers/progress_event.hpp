/// @file
/// Tells whoever waits for a long launch how far it has come.
#pragma once

#include "simulator/machine/run_options.hpp"
#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

/// Writes a "progress" event for the log's launch.
void emit_progress_event(const Progress& progress, const FindingLog& log);

}  // namespace kata::sim
