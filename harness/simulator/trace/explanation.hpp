/// @file
/// Who wrote an element, on which line, and from what.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "simulator/trace/tape.hpp"

namespace kata::sim::trace {

/// As it stands at the tape's end. Sets "element", and what Replay does for the thread that wrote
/// it.
void explain(const Tape& tape, const Objects& objects, Cell cell, const Value& value,
             bool with_film, nlohmann::json& event);

}  // namespace kata::sim::trace
