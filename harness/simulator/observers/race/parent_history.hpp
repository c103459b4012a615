/// @file
/// What a kernel that launches others did to global memory, and what each launch came after.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "simulator/observers/race/global_races.hpp"

namespace kata::sim {

struct ParentHistory {
  /// Lanes that touch `size` bytes each, `stride` apart.
  struct Stroke {
    std::uint64_t first = 0;
    Touch touch;
    std::uint32_t time = 0;
    LaneMask lanes = 0;
    std::uint8_t size = 0, stride = 0;
  };
  /// A thread as it enqueued a piece of work.
  struct Enqueuer {
    Step step;
    std::uint32_t time = 0;
    HappensBefore::Snapshot knew;
  };
  static constexpr std::uint64_t longest_stroke = std::uint64_t{warp_size} * UINT8_MAX;

  /// Those of the stroke's lanes that come before the piece of work with this index.
  LaneMask lanes_before(const Stroke& stroke, std::size_t index);

  std::unordered_map<const Region*, std::vector<Stroke>> strokes;  ///< By their first byte.
  std::map<std::size_t, Enqueuer> enqueuers;                       ///< By Nesting::index.
  HappensBefore order;
};

/// Finds the launch's own races, and writes its history as it goes.
class ParentRaces : public GlobalRaces {
 public:
  using GlobalRaces::GlobalRaces;

  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void on_access(const Access& access) override;
  void on_enqueue(const Step& step, std::size_t index) override;

  /// Of the latest launch.
  ParentHistory take_history() { return std::exchange(history_, {}); }

 private:
  ParentHistory history_;
  std::uint32_t time_ = 0;
};

}  // namespace kata::sim
