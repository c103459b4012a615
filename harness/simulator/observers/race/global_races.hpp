/// @file
/// Finds the races of a launch on global memory.
#pragma once

#include "simulator/observers/race/race_finder.hpp"
#include "simulator/observers/race/race_report.hpp"

namespace kata::sim {

class GlobalRaces : public RaceFinder {
 public:
  explicit GlobalRaces(RaceReporter& reporter)
      : RaceFinder(false, [&reporter](const Race& race) { reporter.report(race, 1); }) {}
};

}  // namespace kata::sim
