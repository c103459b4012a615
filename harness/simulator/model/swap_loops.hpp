/// @file
/// How often a compare-and-swap in global memory would have to try again on a card.
///
/// The simulator runs one warp at a time, so only the lanes of a warp get in each other's way. On a
/// card a thread tries again for each rival that changes the value between two of its tries.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "simulator/machine/access.hpp"
#include "simulator/machine/lanes.hpp"

namespace kata::sim {

class SwapLoops {
 public:
  struct Retries {
    std::uint64_t address = 0;
    double steps = 0;   ///< In L2, beyond those that were counted.
    double serial = 0;  ///< The clocks for which rivals take turns to change it.
  };

  /// These lanes try, which takes so many steps in L2.
  void attempt(LaneMask lanes, const LaneValues& addresses, double steps);
  /// Of the lanes that tried last, those of the step found what they expected.
  void succeed(const Step& step, LaneMask changed);
  /// For each contested address since the last call. The blocks ran in so many waves.
  std::vector<Retries> take_retries(double waves);

 private:
  struct Cell {
    std::uint64_t tries = 0, successes = 0, changes = 0;
  };

  LaneValues last_addresses_{};
  std::unordered_map<std::uint64_t, Cell> cells_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, LaneMask> rivals_;  ///< By block and warp.
  std::uint64_t tries_ = 0, successes_ = 0;
  double steps_ = 0;
};

}  // namespace kata::sim
