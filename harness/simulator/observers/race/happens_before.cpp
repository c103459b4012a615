#include "simulator/observers/race/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace kata::sim {
namespace {

// The keys under which a channel files a release.
std::uint64_t thread_key(WarpId warp, int lane) { return (warp * warp_size + lane) << 2; }
std::uint64_t warp_key(WarpId warp) { return warp << 2 | 1; }
std::uint64_t block_key(WarpId warp) { return block_of(warp) << 2 | 2; }

/// After a grid's barrier every atomic is a channel. A quick search reads no larger view than this.
constexpr std::size_t most_quick_channels = 64;

template <typename View>
void merge(View& into, const View& from) {
  for (const auto& [channel, seen] : from) into[channel] = std::max(into[channel], seen);
}

/// Each of the lanes gets what any of them has.
template <typename View>
void pool(std::vector<View>& views, LaneMask lanes) {
  if (views.empty()) return;
  View shared;
  for (const int lane : Lanes(lanes)) merge(shared, views[lane]);
  for (const int lane : Lanes(lanes))
    if (views[lane] != shared) views[lane] = shared;
}

}  // namespace

void HappensBefore::clear() {
  if (!channels_.empty()) channels_ = {};
  histories_.clear();
  known_to_precede_ = {};
  if (block_ != nullptr && blocks_.size() == 1) {
    *block_ = {};
    return;
  }
  blocks_.clear();
  block_ = nullptr;
}

void HappensBefore::change_block(std::uint64_t block) {
  block_ = &blocks_[block_index_ = block];
  known_to_precede_ = {};
}

void HappensBefore::end_block(std::uint64_t block) {
  blocks_.erase(block);
  block_ = nullptr;
}

HappensBefore::Snapshot HappensBefore::snapshot(WarpId warp) const {
  Snapshot taken{block_index_, {block_->now, block_->barrier, block_->fences, block_->view}};
  if (const std::uint32_t index = index_in_block(warp); index < block_->warps.size()) {
    taken.order.warps.resize(index + 1);
    taken.order.warps[index] = block_->warps[index];
  }
  return taken;
}

void HappensBefore::select(Snapshot& snapshot) {
  block_ = &snapshot.order;
  block_index_ = snapshot.block;
  known_to_precede_ = {};
}

HappensBefore::WarpOrder& HappensBefore::order_of(WarpId warp) {
  if (index_in_block(warp) >= block_->warps.size()) block_->warps.resize(index_in_block(warp) + 1);
  return block_->warps[index_in_block(warp)];
}

void HappensBefore::barrier() {
  block_->barrier = ++block_->now;
  for (WarpOrder& warp : block_->warps) {
    for (const View& view : warp.views) share(view);
    warp.views.clear();
    for (const View& polled : warp.polled) merge(block_->polled, polled);
    warp.polled.clear();
  }
  block_->gate = block_->acquired;
}

void HappensBefore::share(const View& view) {
  for (const auto& [channel, seen] : view) {
    std::uint32_t& known = block_->view[channel];
    if (seen <= known) continue;
    known = seen;
    if (block_->history == nullptr) block_->history = &histories_.emplace_back();
    block_->history->inherited[channel].emplace_back(++block_->history->releases, seen);
  }
}

void HappensBefore::warp_barrier(const Step& members) {
  WarpOrder& warp = order_of(warp_id(members));
  const Clock now = warp.any_barrier = ++block_->now;
  if (members.lanes == all_lanes) {
    warp.whole_barrier = now;
  } else {
    warp.met.resize(warp_size);
    std::array<Clock, warp_size> known{};
    for (const int lane : Lanes(members.lanes))
      for (int other = 0; other < warp_size; ++other)
        known[other] = std::max(known[other], warp.met[lane][other]);
    for (const int lane : Lanes(members.lanes)) known[lane] = now;
    for (const int lane : Lanes(members.lanes)) warp.met[lane] = known;
  }
  pool(warp.views, members.lanes);
  pool(warp.polled, members.lanes);
}

void HappensBefore::fence(const Step& step, bool block_scope) {
  const Clock now = ++block_->now;
  const auto pass = [&](Fences& fences) { fences = {now, block_scope ? fences.device : now}; };
  WarpOrder& warp = order_of(warp_id(step));
  warp.own_fences.resize(warp_size);
  pass(block_->fences);
  pass(warp.fences);
  for (const int lane : Lanes(step.lanes)) pass(warp.own_fences[lane]);
  share(std::exchange(block_->polled, {}));
  if (warp.polled.empty()) return;
  warp.views.resize(warp_size);
  for (const int lane : Lanes(step.lanes))
    merge(warp.views[lane], std::exchange(warp.polled[lane], {}));
}

void HappensBefore::release(WarpId warp, int lane, const Place& place) {
  if (!has_fenced()) return;
  const WarpOrder& order = order_of(warp);
  publish(warp, lane, place, order.own_fences.empty() ? Fences{} : order.own_fences[lane],
          order.fences, block_->fences);
}

void HappensBefore::arrive(const Step& step, const Place& place, bool for_other_blocks) {
  const Clock now = ++block_->now;
  const Fences fences{now, for_other_blocks ? now : 0};
  for (const int lane : Lanes(step.lanes))
    publish(warp_id(step), lane, place, fences, fences, fences);
}

// What another thread did is covered up to the earlier of two times: the last barrier between the
// two threads, and the last fence among those who passed that barrier. So the fence may stand on
// either side of the barrier.
void HappensBefore::publish(WarpId warp, int lane, const Place& place, Fences own, Fences of_warp,
                            Fences of_block) {
  const WarpOrder& order = order_of(warp);
  Channel& channel = channels_[place];
  const std::uint32_t number = ++channel.releases;
  channel.published[thread_key(warp, lane)].push_back({number, own, ++block_->now});
  const auto cover = [&](std::uint64_t key, Fences fences, Clock barrier) {
    fences = {std::min(fences.block, barrier), std::min(fences.device, barrier)};
    if (fences.block == 0) return;
    std::vector<Release>& releases = channel.published[key];
    if (releases.empty() || releases.back().covers != fences) releases.push_back({number, fences});
  };
  cover(warp_key(warp), of_warp, order.any_barrier);
  cover(block_key(warp), of_block, block_->barrier);
  const auto inherit = [&](const Channel* other, std::uint32_t seen) {
    if (other == &channel) return;
    auto& steps = channel.inherited[other];
    if (steps.empty() || steps.back().second < seen) steps.emplace_back(number, seen);
  };
  if (block_->history != nullptr) inherit(block_->history, block_->history->releases);
  if (order.views.empty()) return;
  for (const auto& [other, seen] : order.views[lane]) inherit(other, seen);
}

const HappensBefore::Channel* HappensBefore::see(std::vector<View> WarpOrder::*into, WarpId warp,
                                                 int lane, const Place& place) {
  const auto channel = channels_.find(place);
  if (channel == channels_.end()) return nullptr;
  std::vector<View>& views = order_of(warp).*into;
  views.resize(warp_size);
  views[lane][&channel->second] = channel->second.releases;
  return &channel->second;
}

void HappensBefore::acquire(WarpId warp, int lane, const Place& place) {
  if (const Channel* channel = see(&WarpOrder::views, warp, lane, place))
    block_->acquired = channel;
}

void HappensBefore::poll(WarpId warp, int lane, const Place& place) {
  see(&WarpOrder::polled, warp, lane, place);
}

LaneMask HappensBefore::seen_in(const View& view, const Touch& earlier, LaneMask lanes,
                                Search search) const {
  const bool same_block = block_of(earlier.warp) == block_index_;
  LaneMask seen = 0;
  const auto look_in = [&](const Channel& channel, std::uint32_t releases) {
    const auto covers = [&](std::uint64_t key) {
      const auto filed = channel.published.find(key);
      if (filed == channel.published.end()) return false;
      const auto after = std::ranges::upper_bound(filed->second, releases, {}, &Release::number);
      if (after == filed->second.begin()) return false;
      const Release& latest = *std::prev(after);
      // The releasing atomic itself comes after the fence, but whoever saw its value follows it.
      return earlier.clock < (same_block ? latest.covers.block : latest.covers.device) ||
             (earlier.sort().is_strong() && earlier.clock < latest.at);
    };
    if (covers(block_key(earlier.warp)) || covers(warp_key(earlier.warp))) seen = all_lanes;
    for (const int lane : Lanes(lanes & ~seen))
      if (covers(thread_key(earlier.warp, lane))) seen |= lane_bit(lane);
    return seen != 0 && (lanes & ~seen) == 0;
  };
  const auto gate = view.find(block_->gate);
  if (gate != view.end() && look_in(*gate->first, gate->second)) return seen;
  if (search == Search::quick && view.size() > most_quick_channels) return seen;
  for (const auto& [channel, releases] : view)
    if (look_in(*channel, releases)) return seen;
  if (search == Search::quick) return seen;

  View visited;
  for (std::vector<std::pair<const Channel*, std::uint32_t>> pending(view.begin(), view.end());
       !pending.empty();) {
    const auto [channel, releases] = pending.back();
    pending.pop_back();
    if (visited[channel] >= releases) continue;
    visited[channel] = releases;
    if (look_in(*channel, releases)) break;
    for (const auto& [other, steps] : channel->inherited) {
      const auto after = std::ranges::upper_bound(steps, std::pair(releases, UINT32_MAX));
      if (after != steps.begin()) pending.emplace_back(other, std::prev(after)->second);
    }
  }
  return seen;
}

bool HappensBefore::block_follows(const Touch& earlier, Search search) {
  if (block_of(earlier.warp) == block_index_ && earlier.clock < block_->barrier) return true;
  if (block_->view.empty()) return false;
  if (earlier.warp == known_to_precede_.warp && earlier.clock <= known_to_precede_.clock)
    return true;
  if (seen_in(block_->view, earlier, 0, search) == 0) return false;
  known_to_precede_ = earlier;
  return true;
}

LaneMask HappensBefore::followed(const Touch& earlier, LaneMask lanes, WarpId warp, int lane,
                                 Search search) {
  if (is_behind_barrier(earlier, warp)) return lanes;
  LaneMask behind = earlier.warp == warp ? lane_bit(lane) : 0;
  if (index_in_block(warp) >= block_->warps.size() && block_->view.empty()) return behind & lanes;
  if (block_follows(earlier, Search::quick)) return lanes;
  const WarpOrder& order = order_of(warp);
  if (earlier.warp == warp && !order.met.empty())
    for (const int other : Lanes(lanes))
      if (earlier.clock < order.met[lane][other]) behind |= lane_bit(other);
  if ((lanes & ~behind) != 0 && !order.views.empty())
    behind |= seen_in(order.views[lane], earlier, lanes & ~behind, search);
  if ((lanes & ~behind) != 0) behind |= seen_in(block_->view, earlier, lanes & ~behind, search);
  return behind & lanes;
}

}  // namespace kata::sim
