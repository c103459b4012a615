/// @file
/// Turns two conflicting accesses into a finding.
#pragma once

#include <cstdint>
#include <optional>

#include "simulator/observers/finding_log.hpp"
#include "simulator/observers/race/happens_before.hpp"

namespace kata::sim {

/// One side of a race: a thread of a launch, or a whole copy, fill or library call.
struct Racer {
  AccessKind kind = AccessKind::load;
  std::optional<Touch> touch;
  OperationPtr transfer;
};

struct Race {
  Racer first, second;
  const Region* region = nullptr;
  std::uint64_t offset = 0;
};

void report_race(FindingLog& log, const HappensBefore& order, const Race& race);

}  // namespace kata::sim
