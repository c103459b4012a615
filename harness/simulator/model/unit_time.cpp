#include "simulator/model/unit_time.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/machine/lanes.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

double norm(double a, double b, double order) {
  if (a <= 0 || b <= 0) return std::max(a, b);
  return a * std::pow(1 + std::pow(b / a, order), 1 / order);
}

}  // namespace

double UnitClocks::together() const {
  return overlapped(std::max({issue + measured::mma_holds_issue * holding,
                              arithmetic + measured::mma_holds_units * holding, tensor}),
                    l1);
}

double tensor_clocks(const Card& card, const UnitUse& use) {
  return use.tensor / card.tensor_flops_per_clock;
}

UnitClocks unit_clocks(const Card& card, const UnitUse& use) {
  constexpr double special_lanes = 16, integer_lanes = 64;
  return {
      .issue =
          (use.issued + measured::special_issue * use.special) / measured::issue_share / schedulers,
      .arithmetic = warp_size * std::max({use.fp32 / card.fp32_lanes, use.fp64 / card.fp64_lanes,
                                          use.special / special_lanes, use.logic / integer_lanes,
                                          use.multiply / integer_lanes}),
      .tensor = tensor_clocks(card, use),
      .l1 = use.passes * bank_count * bank_bytes / card.l1_bytes_per_clock,
      .holding = card.has_wgmma ? use.warp_tensor / card.tensor_flops_per_clock : 0};
}

double overlapped(double a, double b) { return norm(a, b, measured::units_order); }

double shared_time(double alone, double busy, double rivals, double busy_elsewhere) {
  // What `alone` already holds of the unit's time is taken out.
  constexpr double order = measured::waiting_order;
  const double by_others = busy * std::pow(std::max(0.0, 1 - std::pow(rivals, -order)), 1 / order);
  return std::max(busy, norm(alone, overlapped(by_others, busy_elsewhere), order));
}

}  // namespace kata::sim
