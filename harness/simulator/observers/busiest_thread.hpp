/// @file
/// The most that any one thread of a launch did of something.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "simulator/machine/observer.hpp"

namespace kata::sim {

class BusiestThread {
 public:
  /// Credits each of the step's lanes with `amount`.
  void add(const Step& step, std::uint64_t amount) {
    if (current_ == nullptr || step.block != current_block_) {
      current_ = &running_[step.block];
      current_block_ = step.block;
    }
    if (step.warp >= current_->size()) current_->resize(step.warp + 1);
    WarpTally& warp = (*current_)[step.warp];
    if (step.lanes == all_lanes)
      warp.every_lane += amount;
    else
      for (const int lane : Lanes(step.lanes)) warp.by_lane[lane] += amount;
  }

  void end_block(std::uint64_t block) {
    for (const WarpTally& warp : running_[block])
      most_ = std::max(most_, warp.every_lane + std::ranges::max(warp.by_lane));
    running_.erase(block);
    current_ = nullptr;
  }

  /// Over the blocks that have ended.
  [[nodiscard]] std::uint64_t most() const { return most_; }

 private:
  struct WarpTally {
    std::uint64_t every_lane = 0;
    LaneValues by_lane{};
  };

  std::unordered_map<std::uint64_t, std::vector<WarpTally>> running_;
  std::vector<WarpTally>* current_ = nullptr;
  std::uint64_t current_block_ = 0;
  std::uint64_t most_ = 0;
};

}  // namespace kata::sim
