#include "simulator/model/swap_loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/model/measured.hpp"

namespace kata::sim {

void SwapLoops::attempt(LaneMask lanes, const LaneValues& addresses, double steps) {
  last_addresses_ = addresses;
  for (const int lane : Lanes(lanes)) ++cells_[addresses[lane]].tries;
  tries_ += std::popcount(lanes);
  steps_ += steps;
}

void SwapLoops::succeed(const Step& step, LaneMask changed) {
  for (const int lane : Lanes(step.lanes)) {
    Cell& cell = cells_[last_addresses_[lane]];
    ++cell.successes;
    cell.changes += (changed & lane_bit(lane)) != 0;
  }
  rivals_[{step.block, step.warp}] |= step.lanes;
  successes_ += std::popcount(step.lanes);
}

std::vector<SwapLoops::Retries> SwapLoops::take_retries(double waves) {
  double threads = 0;
  for (const auto& [warp, lanes] : rivals_) threads += std::popcount(lanes);
  std::vector<Retries> found;
  for (const auto& [address, cell] : cells_) {
    if (cell.successes < 2) continue;
    // A thread is at one of its updates at a time, and only one wave is there.
    const double at_once = threads / waves / double(successes_);
    const double changes = double(cell.changes), successes = double(cell.successes);
    const double by_rivals = changes * (1 - 1 / successes) * at_once;
    const double tries =
        successes * (1 + measured::swap_retries * std::pow(by_rivals, measured::swap_retry_power));
    found.push_back({address, std::max(0.0, tries - double(cell.tries)) * steps_ / double(tries_),
                     changes * std::min(by_rivals, 1.0) * measured::swap_turn});
  }
  *this = {};
  return found;
}

}  // namespace kata::sim
