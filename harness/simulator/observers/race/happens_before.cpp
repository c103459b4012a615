#include "simulator/observers/race/happens_before.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

/// The keys under which a channel files a release by this thread, its warp and its block.
std::array<std::uint64_t, 3> keys_of(ThreadId thread) {
  return {thread, std::uint64_t{1} << 32 | thread / warp_size,
          std::uint64_t{2} << 32 | block_of(thread)};
}

std::uint32_t warp_of(ThreadId thread) { return index_in_block(thread) / warp_size; }

template <typename View>
void merge(View& into, const View& from) {
  for (const auto& [channel, seen] : from) into[channel] = std::max(into[channel], seen);
}

}  // namespace

void HappensBefore::begin_launch(const Launch& launch) {
  launches_.push_back({++now_, launch.operation, launch.grid, launch.block});
  const bool follows_all = std::ranges::all_of(latest_in_stream_, [&](const auto& latest) {
    return latest.second->precedes(*launch.operation);
  });
  settled_ = follows_all ? now_ : 1;
  latest_in_stream_[launch.operation->stream] = launch.operation;
  blocks_.clear();
  channels_.clear();
  block_ = nullptr;
}

const HappensBefore::PastLaunch& HappensBefore::launch_at(Clock clock) const {
  return *std::prev(std::ranges::upper_bound(launches_, clock, {}, &PastLaunch::start));
}

void HappensBefore::begin_block(std::uint32_t block) { blocks_[block].barrier = ++now_; }

void HappensBefore::end_block(std::uint32_t block) {
  blocks_.erase(block);
  block_ = nullptr;
}

void HappensBefore::barrier(std::uint32_t block) {
  select(block);
  block_->barrier = ++now_;
  for (auto& [id, thread] : block_->threads) {
    merge(block_->view, thread.view);
    thread.view.clear();
  }
}

void HappensBefore::warp_barrier(const Step& members) {
  select(members.block);
  WarpOrder& warp = block_->warps[members.warp];
  warp.any_barrier = ++now_;
  if (members.lanes == all_lanes) {
    warp.whole_barrier = now_;
  } else {
    warp.met.resize(warp_size);
    std::array<Clock, warp_size> known{};
    for (const int lane : Lanes(members.lanes))
      for (int other = 0; other < warp_size; ++other)
        known[other] = std::max(known[other], warp.met[lane][other]);
    for (const int lane : Lanes(members.lanes)) known[lane] = now_;
    for (const int lane : Lanes(members.lanes)) warp.met[lane] = known;
  }
  if (channels_.empty()) return;
  View shared;
  for (const int lane : Lanes(members.lanes))
    merge(shared, block_->threads[thread_id(members, lane)].view);
  for (const int lane : Lanes(members.lanes))
    block_->threads[thread_id(members, lane)].view = shared;
}

void HappensBefore::fence(const Step& step, bool block_scope) {
  select(step.block);
  ++now_;
  const auto pass = [&](Fences& fences) { fences = {now_, block_scope ? fences.device : now_}; };
  pass(block_->fences);
  pass(block_->warps[step.warp].fences);
  for (const int lane : Lanes(step.lanes)) pass(block_->threads[thread_id(step, lane)].fences);
}

void HappensBefore::release(ThreadId thread, const Place& place) {
  if (has_fenced())
    publish(thread, place, block_->threads[thread].fences, block_->warps[warp_of(thread)].fences,
            block_->fences);
}

void HappensBefore::arrive(ThreadId thread, const Place& place) {
  select(block_of(thread));
  const Fences fences{++now_, 0};
  publish(thread, place, fences, fences, fences);
}

// What another thread did is covered up to the earlier of two times: the last barrier between the
// two threads, and the last fence among those who passed that barrier. So the fence may stand on
// either side of the barrier.
void HappensBefore::publish(ThreadId thread, const Place& place, Fences own, Fences warp,
                            Fences block) {
  const auto until = [](Fences fences, Clock barrier) {
    return Fences{std::min(fences.block, barrier), std::min(fences.device, barrier)};
  };
  const std::array<Fences, 3> covered = {
      own, until(warp, block_->warps[warp_of(thread)].any_barrier), until(block, block_->barrier)};
  Channel& channel = channels_[place];
  const std::uint32_t number = ++channel.releases;
  const Clock at = ++now_;
  for (std::size_t i = 0; i < covered.size(); ++i)
    if (covered[i].block > 0 || i == 0)
      channel.published[keys_of(thread)[i]].push_back({number, covered[i], i == 0 ? at : 0});
  for (const View* view : {&block_->view, &block_->threads[thread].view})
    for (const auto& [other, seen] : *view) {
      if (other == &channel) continue;
      auto& steps = channel.inherited[other];
      if (steps.empty() || steps.back().second < seen) steps.emplace_back(number, seen);
    }
}

void HappensBefore::acquire(ThreadId thread, const Place& place) {
  const auto channel = channels_.find(place);
  if (channel == channels_.end()) return;
  select(block_of(thread));
  block_->threads[thread].view[&channel->second] = channel->second.releases;
}

bool HappensBefore::has_seen(const View& view, const Touch& earlier) const {
  const bool same_block = block_of(earlier.thread) == block_index_;
  View visited;
  std::vector<std::pair<const Channel*, std::uint32_t>> to_visit(view.begin(), view.end());
  while (!to_visit.empty()) {
    const auto [channel, seen] = to_visit.back();
    to_visit.pop_back();
    if (visited[channel] >= seen) continue;
    visited[channel] = seen;
    for (const std::uint64_t key : keys_of(earlier.thread)) {
      const auto releases = channel->published.find(key);
      if (releases == channel->published.end()) continue;
      const auto after = std::ranges::upper_bound(releases->second, seen, {}, &Release::number);
      if (after == releases->second.begin()) continue;
      const Release& latest = *std::prev(after);
      if (earlier.clock < (same_block ? latest.covers.block : latest.covers.device)) return true;
      // The releasing atomic itself comes after the fence, but whoever saw its value follows it.
      if (earlier.strong && earlier.clock < latest.at) return true;
    }
    for (const auto& [other, steps] : channel->inherited) {
      const auto after = std::ranges::upper_bound(steps, std::pair(seen, UINT32_MAX));
      if (after != steps.begin()) to_visit.emplace_back(other, std::prev(after)->second);
    }
  }
  return false;
}

bool HappensBefore::precedes_by_other_means(const Touch& earlier, ThreadId thread) const {
  if (earlier.clock < launch_start())
    return launch_at(earlier.clock).operation->precedes(*launches_.back().operation);
  if (earlier.thread / warp_size == thread / warp_size) {
    const WarpOrder& warp = block_->warps[warp_of(thread)];
    if (earlier.clock < warp.whole_barrier) return true;
    if (!warp.met.empty() &&
        earlier.clock < warp.met[thread % warp_size][earlier.thread % warp_size])
      return true;
  }
  if (channels_.empty()) return false;
  const auto own = block_->threads.find(thread);
  return (own != block_->threads.end() && has_seen(own->second.view, earlier)) ||
         has_seen(block_->view, earlier);
}

}  // namespace kata::sim
