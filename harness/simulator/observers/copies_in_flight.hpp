/// @file
/// Follows `cp.async` groups, to tell whether a block computes while its copies are under way.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "simulator/machine/observer.hpp"

namespace kata::sim {

class CopiesInFlight {
 public:
  void start_copy(const Step& step) {
    newest_[{step.block, step.warp}] = {.lane = first_lane(step.lanes)};
  }

  /// Any `cp.async` instruction: it acts on commits and waits.
  void follow(const Step& step, const SiteInfo& info);

  [[nodiscard]] bool any_in(std::uint64_t block) const {
    const auto first = newest_.lower_bound({block, 0});
    return first != newest_.end() && first->first.first == block;
  }

  void end_block(std::uint64_t block) {
    newest_.erase(newest_.lower_bound({block, 0}), newest_.lower_bound({block + 1, 0}));
  }

 private:
  /// Groups finish in order, so a warp's newest copy speaks for all of them.
  struct Copy {
    int lane = 0;  ///< One that made it.
    std::uint64_t commits_since = 0;
  };

  std::map<std::pair<std::uint64_t, std::uint32_t>, Copy> newest_;  ///< By block and warp.
};

}  // namespace kata::sim
