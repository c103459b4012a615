/// @file
/// How long a multiprocessor's units need for some work, and how their times combine.
#pragma once

#include "simulator/card/card.hpp"
#include "simulator/model/instruction_cost.hpp"

namespace kata::sim {

constexpr double schedulers = 4;  ///< Each issues one warp instruction a clock.

struct UnitClocks {
  double issue = 0, arithmetic = 0, tensor = 0, l1 = 0;
  double holding = 0;  ///< The part of `tensor` in which `mma` holds the rest up, as on Hopper.

  [[nodiscard]] double together() const;
};

UnitClocks unit_clocks(const Card& card, const UnitUse& use);
double tensor_clocks(const Card& card, const UnitUse& use);

/// Of units that work at once, but not in perfect step: more than the longer, less than the sum.
double overlapped(double a, double b);

/// Of `rivals` that each need `alone` by themselves, and together keep a unit busy for `busy`.
/// Meanwhile they may keep another busy, which `alone` knows nothing of.
double shared_time(double alone, double busy, double rivals, double busy_elsewhere = 0);

}  // namespace kata::sim
