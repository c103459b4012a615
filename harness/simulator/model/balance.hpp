/// @file
/// How much longer a grid takes because its blocks are unlike.
#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "simulator/model/unit_time.hpp"

namespace kata::sim {

/// Hands each block, in order, to whichever place on the card is free first.
class Balance {
 public:
  /// Each multiprocessor has places for `resident` blocks.
  Balance(std::uint32_t multiprocessors, std::uint32_t resident);

  /// In clocks: the block's time by itself, and that for which it keeps the units busy.
  /// `issued` has the instructions of each of its warps.
  void add(double alone, double busy, std::span<const double> issued);

  // These are over what they would be if all blocks were alike.
  /// When the last block would end, if none had to wait for a unit.
  [[nodiscard]] double path_stretch() const;
  /// The work of the multiprocessor that gets most.
  [[nodiscard]] double work_stretch() const;
  /// The instructions of the scheduler that gets most. A warp stays with the one that it starts on,
  /// but later waves even them out.
  [[nodiscard]] double scheduler_stretch() const;

 private:
  /// When each is free, with its number. The soonest is on top.
  using Place = std::pair<double, std::uint32_t>;
  using Places = std::priority_queue<Place, std::vector<Place>, std::greater<>>;
  struct Multiprocessor {
    double work = 0, busy_until = 0;
    std::array<double, std::size_t(schedulers)> issued{};
    std::size_t next_scheduler = 0;
  };

  /// Takes the soonest, of which the first are handed out in order.
  Place take(Places& places) const;
  /// `most`, over what the fullest multiprocessor would get of `all` if the blocks were alike.
  [[nodiscard]] double over_even_share(double most, double all) const;

  std::uint64_t resident_, places_, blocks_ = 0;
  Places unhindered_, competing_;
  std::vector<Multiprocessor> multiprocessors_;
  double all_alone_ = 0, all_busy_ = 0, all_issued_ = 0, last_end_ = 0;
};

}  // namespace kata::sim
