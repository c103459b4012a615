/// @file
/// Finds two accesses of one launch to one byte, at least one a write, that nothing puts in order.
///
/// It forgets an access only when another stands for it: a later one that comes after it and races
/// with as much, or two so far apart that nothing in the kernel's code can follow both and not it.
#pragma once

#include <functional>

#include "simulator/machine/observer.hpp"
#include "simulator/observers/race/happens_before.hpp"
#include "simulator/observers/race/shadow.hpp"

namespace kata::sim {

class RaceFinder : public Observer {
 public:
  /// It checks shared memory or all the rest. In the other, it follows only the signals.
  RaceFinder(bool checks_shared, std::function<void(const Race&)> found)
      : checks_shared_(checks_shared), found_(std::move(found)) {}

  [[nodiscard]] Interest interest() const override { return {true, true}; }
  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void end_block(std::uint64_t block) override { order_.end_block(block); }
  void on_access(const Access& access) override;
  void on_barrier(std::uint64_t block) override { in(block).barrier(); }
  void on_warp_barrier(const Step& members) override { in(members.block).warp_barrier(members); }
  void on_fence(const Step& step, bool block_scope) override {
    in(step.block).fence(step, block_scope);
  }
  void on_arrive(const Step& step, std::uint64_t key) override;
  void on_depart(const Step& step, std::uint64_t key) override;

  /// For when all that is still to come follows all that it has been told.
  void forget_all();

 protected:
  HappensBefore& order() { return order_; }
  [[nodiscard]] const Touch& latest_touch() const { return touch_; }

 private:
  /// What an access does to a cell that holds a single earlier one.
  enum class Outcome : std::uint8_t { undecided, replaces, is_covered, joins, settles };
  struct Relation {
    std::uint32_t touch = 0;
    Outcome same_lane = Outcome::undecided, other_lane = Outcome::undecided;
  };

  HappensBefore& in(std::uint64_t block) {
    order_.select(block);
    return order_;
  }
  [[nodiscard]] HappensBefore::Place place_in_block(const Step& step, std::uint64_t key) const;
  void visit(LaneMask lanes);
  void visit_in_general(int lane, LaneMask together);
  void visit_lane(Cell& cell, int lane);
  // These do nothing, and return false, unless the case is theirs.
  bool visit_alike(Cell* cells, int lane, Cell count);
  bool visit_pair(Cell& cell, int lane);
  void visit_cell(Cell& cell, LaneMask lanes);
  void relate_to(std::uint32_t touch);
  [[nodiscard]] Distance furthest() const {
    return checks_shared_ ? Distance::warps : Distance::blocks;
  }
  Cell own_cell(int lane);

  [[nodiscard]] bool agrees_with_others(const Crowd& crowd, int lane);
  [[nodiscard]] bool has_written(const Crowd& crowd, WarpId warp, int lane) const;
  void check(Crowd& crowd, Sort sort, LaneMask lanes, bool agrees);
  void drop_superseded(Crowd& crowd, Sort sort, int lane, bool agrees);
  /// Returns whether the cell now needs no more accesses of this sort.
  bool remember(Crowd& crowd, LaneMask lanes);

  const bool checks_shared_;
  const std::function<void(const Race&)> found_;
  const Launch* launch_ = nullptr;
  Distance orders_ = Distance::none;
  HappensBefore order_;
  Shadow shadow_;

  // The access being checked.
  const Access* access_ = nullptr;
  Touch touch_;
  std::uint32_t number_ = 0;  ///< Of the touch, once a cell needs it.
  Relation relation_;
};

}  // namespace kata::sim
