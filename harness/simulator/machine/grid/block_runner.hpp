/// @file
/// Runs blocks one after another, a slice at a time: the simulator's multiprocessor.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <unordered_set>
#include <vector>

#include "simulator/machine/execution.hpp"

namespace kata::sim {

class BlockRunner {
 public:
  /// What has happened since it was last reset.
  struct Activity {
    std::uint64_t finished = 0;
    bool advanced = false;  ///< Some warp did something other than spin.
    bool spun = false;
  };

  /// It runs the blocks of the next rank in the cluster.
  BlockRunner(Run& run, std::shared_ptr<Cluster> cluster);

  /// About what it needs for one of the launch's blocks.
  static std::size_t bytes_for(const Run& run);

  [[nodiscard]] bool is_busy() const { return is_running_ || next_ < queue_.size(); }
  void enqueue(std::uint64_t block);
  /// At once, so that the other blocks of its cluster find it there.
  void start(std::uint64_t index);
  /// Runs until it has no block left, has used up the instructions or its journal, or must wait.
  void run_slice(std::uint64_t instructions);
  [[nodiscard]] bool wants_floor() const;
  /// Lets each warp that wants the floor execute its one instruction.
  void give_floor();
  /// Wherever its threads are.
  void end_block();

  /// Its block has come back to a state that it was in before. The machine is deterministic, so
  /// the block will do so for ever, unless global memory changes.
  [[nodiscard]] bool is_stuck() const { return is_stuck_; }
  void forget_states();
  /// Where its threads are: those that run, or those that wait for others.
  [[nodiscard]] std::vector<Step> threads(bool waiting) const;

  Execution execution;
  Activity activity;
  std::optional<Halt> halt;
  Journal past;  ///< The last round's events, until the observers have heard them.

 private:
  void build();
  /// Gives each warp a turn. Returns false if the slice ended first.
  bool run_pass(std::uint64_t until);
  /// Opens a barrier or ends the block, if it is time. Returns whether the slice can go on.
  bool end_pass();
  void look_for_repeat();

  std::vector<std::uint64_t> queue_;
  std::size_t next_ = 0;
  bool is_running_ = false, is_stuck_ = false;
  std::vector<std::uint32_t> warp_order_;
  std::size_t next_warp_ = 0;
  bool pass_advanced_ = false, pass_spun_ = false;
  int idle_passes_ = 0;
  std::minstd_rand random_;
  std::unordered_set<std::uint64_t> states_;
  std::uint64_t next_look_ = 0, between_looks_ = 0;
};

}  // namespace kata::sim
