/// @file
/// The events that a trial's process wrote.
#pragma once

#include <string>
#include <vector>

#include "events/finding.hpp"

namespace kata::detail {

struct Transcript {
  std::string lines;  ///< Without those that say only that it met a limit.
  /// The definite faults, with only their kinds and variants.
  std::vector<events::Finding> errors;
};

/// `is_whole` says that no work was skipped.
Transcript read_transcript(const std::string& text, bool is_whole);

}  // namespace kata::detail
