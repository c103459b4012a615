/// @file
/// Which earlier accesses of its launch a thread is sure to come after: by barriers, warp barriers,
/// and fences followed by atomics.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "simulator/observers/race/touch.hpp"

namespace kata::sim {

/// All but end_block() are about the block that select() has made current.
class HappensBefore {
 public:
  /// A place through which threads hand over what they have done: a flag, a counter, a barrier.
  using Place = std::pair<std::uint64_t, std::uint64_t>;

  /// How hard to look. Doubt only makes an access be remembered for longer.
  enum class Search : std::uint8_t { quick, thorough };

  /// What the threads of one warp came after at one time.
  struct Snapshot;

  void clear();
  void select(std::uint64_t block) {
    if (block_ == nullptr || block != block_index_) change_block(block);
  }
  void end_block(std::uint64_t block);
  [[nodiscard]] Snapshot snapshot(WarpId warp) const;
  /// For questions alone, once the launch is over.
  void select(Snapshot& snapshot);

  void barrier();
  void warp_barrier(const Step& members);
  void fence(const Step& step, bool block_scope);
  /// Publishes what the thread's fences cover, if any do.
  void release(WarpId warp, int lane, const Place& place);
  void acquire(WarpId warp, int lane, const Place& place);
  /// Acquires at the thread's next fence; or, past a barrier, at the next of its block.
  void poll(WarpId warp, int lane, const Place& place);
  /// As a fence and a release, but with no effect on later atomics.
  void arrive(const Step& step, const Place& place, bool for_other_blocks);

  [[nodiscard]] Clock now() const { return block_->now; }
  [[nodiscard]] bool has_fenced() const { return block_->fences.block > 0; }
  /// Whether release() or acquire() could do anything.
  [[nodiscard]] bool hands_over() const { return has_fenced() || !channels_.empty(); }

  /// Whether barriers alone put every lane of `warp` after every lane of the touch.
  [[nodiscard]] bool is_behind_barrier(const Touch& earlier, WarpId warp) const {
    if (block_of(earlier.warp) != block_index_) return false;
    return earlier.clock < block_->barrier ||
           (earlier.warp == warp && index_in_block(warp) < block_->warps.size() &&
            earlier.clock < block_->warps[index_in_block(warp)].whole_barrier);
  }
  /// Whether every thread of the block comes after every lane of the touch.
  [[nodiscard]] bool block_follows(const Touch& earlier, Search search);
  /// Those of the touch's `lanes` that the thread comes after.
  [[nodiscard]] LaneMask followed(const Touch& earlier, LaneMask lanes, WarpId warp, int lane,
                                  Search search);

 private:
  struct Channel;
  /// How many of each channel's releases have been seen.
  using View = std::map<const Channel*, std::uint32_t>;
  /// The latest fences that order for the block, and for the whole device.
  struct Fences {
    Clock block = 0, device = 0;
    bool operator==(const Fences&) const = default;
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
  struct WarpOrder {
    Clock whole_barrier = 0, any_barrier = 0;
    Fences fences;
    // For each lane. Each is empty until it is needed.
    std::vector<std::array<Clock, warp_size>> met;  ///< When it last met each other lane.
    std::vector<Fences> own_fences;
    std::vector<View> views, polled;
  };
  struct BlockOrder {
    Clock now = 1, barrier = 0;
    Fences fences;
    View view, polled;
    std::vector<WarpOrder> warps;  ///< Only as many as have needed one.
    /// Each growth of `view` is a release to this, so that a real release inherits it in one step.
    Channel* history = nullptr;
    /// The channel last acquired; and the last before a barrier, as that of a grid's barrier is.
    const Channel *acquired = nullptr, *gate = nullptr;
  };
  struct PlaceHash {
    std::size_t operator()(const Place& place) const {
      return place.first * 0x9e3779b97f4a7c15 + place.second;
    }
  };

  void change_block(std::uint64_t block);
  WarpOrder& order_of(WarpId warp);
  /// Notes the place's releases so far in one of the lane's views. Null if it has had none.
  const Channel* see(std::vector<View> WarpOrder::*into, WarpId warp, int lane, const Place& place);
  /// Passes what a lane has seen to its whole block.
  void share(const View& view);
  /// `lanes` are those of the touch whose own releases count.
  [[nodiscard]] LaneMask seen_in(const View& view, const Touch& earlier, LaneMask lanes,
                                 Search search) const;
  void publish(WarpId warp, int lane, const Place& place, Fences own, Fences of_warp,
               Fences of_block);

  std::unordered_map<std::uint64_t, BlockOrder> blocks_;
  BlockOrder* block_ = nullptr;
  std::uint64_t block_index_ = 0;
  std::unordered_map<Place, Channel, PlaceHash> channels_;
  std::deque<Channel> histories_;
  /// The latest touch that the current block was found to follow through a channel.
  Touch known_to_precede_;
};

struct HappensBefore::Snapshot {
  std::uint64_t block = 0;
  BlockOrder order;
};

}  // namespace kata::sim
