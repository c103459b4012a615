/// @file
/// Counts a block's stages in flight: `mbarrier`s with bulk copies that no thread has waited for.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "simulator/machine/hopper/cluster.hpp"
#include "simulator/machine/hopper/events.hpp"

namespace kata::sim {

class StagesInFlight {
 public:
  void follow(const Launch& launch, const Step& step, const BarrierUse& use) {
    if (use.action == BarrierUse::Action::deliver) {
      std::set<std::uint64_t>& own = stages_[owner_of(launch, step.block, use.address)];
      own.insert(use.address);
      most_ = std::max(most_, own.size());
    } else if (use.action == BarrierUse::Action::pass && any_in(step.block)) {
      stages_[step.block].erase(use.address);
    }
  }
  void end_block(std::uint64_t block) { stages_.erase(block); }

  [[nodiscard]] bool any_in(std::uint64_t block) const {
    const auto found = stages_.find(block);
    return found != stages_.end() && !found->second.empty();
  }
  [[nodiscard]] std::size_t most() const { return most_; }

 private:
  std::map<std::uint64_t, std::set<std::uint64_t>> stages_;  ///< Addresses, by block.
  std::size_t most_ = 0;
};

}  // namespace kata::sim
