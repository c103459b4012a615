/// @file
/// A launch's time on a card, estimated from its counts. docs/reference/estimates.md has the
/// method.
#pragma once

#include <string_view>
#include <vector>

#include "simulator/card/card.hpp"
#include "simulator/counts.hpp"
#include "simulator/model/occupancy.hpp"

namespace kata::sim {

/// The time that one resource would need, if nothing else held the launch up.
struct Limit {
  std::string_view resource;
  double seconds = 0;
};

struct Estimate {
  double seconds = 0;
  std::vector<Limit> limits;  ///< Always the same resources, in the same order.

  [[nodiscard]] const Limit& limiter() const;
  /// Adds a launch that runs afterwards.
  Estimate& operator+=(const Estimate& next);
};

Occupancy occupancy(const Card& card, const KernelCounts& kernel);

Estimate estimate(const Card& card, const KernelCounts& kernel);

}  // namespace kata::sim
