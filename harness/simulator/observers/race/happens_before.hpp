/// @file
/// Which earlier accesses a thread is sure to come after: by stream order, barriers, warp barriers,
/// and fences followed by atomics.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "simulator/machine/observer.hpp"
#include "simulator/observers/race/shadow.hpp"

namespace kata::sim {

class HappensBefore {
 public:
  struct PastLaunch {
    Clock start = 0;
    OperationPtr operation;
    Dim3 grid{}, block{};
  };

  /// A place through which threads hand over what they have done: a flag, a counter, a barrier.
  using Place = std::pair<std::uint64_t, std::uint64_t>;

  void begin_launch(const Launch& launch);
  void begin_block(std::uint32_t block);
  void end_block(std::uint32_t block);
  void barrier(std::uint32_t block);
  void warp_barrier(const Step& members);
  void fence(const Step& step, bool block_scope);
  /// Publishes what the thread's fences cover, if any do.
  void release(ThreadId thread, const Place& place);
  void acquire(ThreadId thread, const Place& place);
  /// As a block-scope fence and a release, but with no effect on later atomics.
  void arrive(ThreadId thread, const Place& place);

  /// Makes the block current for the questions below.
  void select(std::uint32_t block) {
    if (block_ == nullptr || block != block_index_) block_ = &blocks_.at(block_index_ = block);
  }
  /// Whatever the current block did before this time, all its threads have seen.
  [[nodiscard]] Clock barrier_clock() const { return block_->barrier; }
  [[nodiscard]] bool has_fenced() const { return block_->fences.block > 0; }
  [[nodiscard]] bool precedes(const Touch& earlier, ThreadId thread) const {
    if (earlier.clock < settled_) return true;
    if (earlier.clock >= launches_.back().start && block_of(earlier.thread) == block_index_) {
      if (earlier.clock < block_->barrier || earlier.thread == thread) return true;
    }
    return precedes_by_other_means(earlier, thread);
  }

  [[nodiscard]] Clock now() const { return now_; }
  /// All that came before this time precedes the current launch.
  [[nodiscard]] Clock settled_clock() const { return settled_; }
  [[nodiscard]] Clock launch_start() const { return launches_.back().start; }
  [[nodiscard]] const PastLaunch& launch_at(Clock clock) const;

 private:
  struct Channel;
  /// How many of each channel's releases have been seen.
  using View = std::map<const Channel*, std::uint32_t>;

  /// The latest fences that order for the block, and for the whole device.
  struct Fences {
    Clock block = 0, device = 0;
  };
  struct Release {
    std::uint32_t number = 0;
    Fences covers;
    Clock at = 0;
  };
  struct Channel {
    std::uint32_t releases = 0;
    /// By thread, warp or block.
    std::unordered_map<std::uint64_t, std::vector<Release>> published;
    /// What the releasing threads had seen: the number of the release, and of the other channel's.
    std::map<const Channel*, std::vector<std::pair<std::uint32_t, std::uint32_t>>> inherited;
  };
  struct ThreadOrder {
    Fences fences;
    View view;
  };
  struct WarpOrder {
    Clock whole_barrier = 0, any_barrier = 0;
    /// For each lane, when it last met each other lane. Empty without partial barriers.
    std::vector<std::array<Clock, warp_size>> met;
    Fences fences;
  };
  struct BlockOrder {
    Clock barrier = 0;
    Fences fences;
    View view;
    std::array<WarpOrder, 32> warps;
    std::unordered_map<ThreadId, ThreadOrder> threads;
  };

  [[nodiscard]] bool precedes_by_other_means(const Touch& earlier, ThreadId thread) const;
  [[nodiscard]] bool has_seen(const View& view, const Touch& earlier) const;
  void publish(ThreadId thread, const Place& place, Fences own, Fences warp, Fences block);

  Clock now_ = 1;
  Clock settled_ = 1;
  std::vector<PastLaunch> launches_;
  std::map<std::size_t, OperationPtr> latest_in_stream_;
  std::unordered_map<std::uint32_t, BlockOrder> blocks_;
  BlockOrder* block_ = nullptr;
  std::uint32_t block_index_ = 0;
  std::map<Place, Channel> channels_;
};

constexpr ThreadId thread_id(const Step& step, int lane) {
  return step.block << thread_bits | step.warp * warp_size | lane;
}

}  // namespace kata::sim
