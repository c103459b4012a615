#include "simulator/observers/race/race_finder.hpp"
#include "simulator/machine/hopper/cluster.hpp"

#include <algorithm>
#include <bit>

namespace kata::sim {
namespace {

using Search = HappensBefore::Search;

/// Of a long list, so many are reported, and so many at its end may be superseded by one access.
constexpr std::size_t few = 4;
constexpr std::array overwriting{Sort(Sort::plain, true), Sort(Sort::is_volatile, true)};

}  // namespace

/// Places in one block or cluster have its number, so that no other's are taken for them.
HappensBefore::Place RaceFinder::place_in_block(const Step& step, std::uint64_t key) const {
  return {(spans_cluster(*launch_, key) ? leader_of(*launch_, step.block) : step.block) + 1, key};
}

void RaceFinder::begin_launch(const Launch& launch, const CodeMap& /*code*/) {
  orders_ = launch.kernel->conduct.orders;
  launch_ = &launch;
}

void RaceFinder::end_launch() {
  order_ = {};
  shadow_.reset();
}

void RaceFinder::forget_all() {
  order_.clear();
  shadow_.clear();
}

void RaceFinder::on_arrive(const Step& step, std::uint64_t key) {
  in(step.block).arrive(step, place_in_block(step, key), spans_cluster(*launch_, key));
}

void RaceFinder::on_depart(const Step& step, std::uint64_t key) {
  for (const int lane : Lanes(step.lanes))
    in(step.block).acquire(warp_id(step), lane, place_in_block(step, key));
}

void RaceFinder::on_access(const Access& access) {
  Ordering ordering = access.ordering;
  order_.select(access.step.block);
  if (ordering.releases) order_.fence(access.step, ordering.block_scope);
  // A volatile store after a fence is how flags were raised before there were atomics.
  ordering.strong |= ordering.is_volatile && access.writes() && order_.has_fenced();
  const Sort sort(ordering, access.writes());
  access_ = &access;
  touch_ = {warp_id(access.step), sort.index, ordering.compare_and_swap, order_.now(),
            access.step.site};
  const bool is_shared = access.region->space == Space::shared;
  if (!ordering.signals() || !order_.hands_over()) {
    if (is_shared == checks_shared_) visit(access.step.lanes);
    return;
  }
  for (const int lane : Lanes(access.step.lanes)) {
    const std::uint64_t address = access.region->address + access.offset(lane);
    // A block's own finder does not hear what other blocks pass on, so to it all global flags are
    // one.
    const HappensBefore::Place place = is_shared
                                           ? place_in_block(access.step, address)
                                           : HappensBefore::Place{0, checks_shared_ ? 0 : address};
    if (access.kind == AccessKind::load && ordering.is_relaxed &&
        !launch_->kernel->conduct.has_acquire_fence)
      order_.poll(touch_.warp, lane, place);
    else if (access.kind != AccessKind::store)
      order_.acquire(touch_.warp, lane, place);
    if (is_shared == checks_shared_) visit(lane_bit(lane));
    if (access.writes()) order_.release(touch_.warp, lane, place);
  }
}

inline Cell RaceFinder::own_cell(int lane) {
  if (number_ == 0) number_ = shadow_.number(touch_);
  return number_ * warp_size + lane;
}

void RaceFinder::relate_to(std::uint32_t touch) {
  const Touch earlier = shadow_.touch(touch);
  const Sort sort = touch_.sort();
  const Distance apart = distance(earlier.warp, touch_.warp);
  const bool outranks = sort.outranks(earlier.sort());
  const bool follows = order_.is_behind_barrier(earlier, touch_.warp) ||
                       order_.block_follows(earlier, Search::quick);
  // Where threads have finer means of order, it takes a closer look to see that they did not use
  // them.
  const bool stays_beside =
      follows || (!sort.conflicts(earlier.sort(), apart) && (!outranks || apart > orders_));
  const bool settles = sort == earlier.sort() && apart == furthest() && apart > orders_;
  relation_.touch = touch;
  relation_.other_lane = follows && outranks ? Outcome::replaces
                         : !stays_beside     ? Outcome::undecided
                         : settles           ? Outcome::settles
                                             : Outcome::joins;
  relation_.same_lane = relation_.other_lane;
  if (apart != Distance::lanes) return;
  const bool is_covered = earlier.clock == touch_.clock && earlier.sort().outranks(sort);
  relation_.same_lane = outranks     ? Outcome::replaces
                        : is_covered ? Outcome::is_covered
                                     : Outcome::joins;
}

[[gnu::always_inline]] inline void RaceFinder::visit_lane(Cell& cell, int lane) {
  const Cell old = cell;
  if (old >= Shadow::first_compound) {
    if (!Shadow::is_settled_for(old, touch_.sort()) && !visit_pair(cell, lane))
      visit_cell(cell, lane_bit(lane));
    return;
  }
  if (old != 0 && old / warp_size != relation_.touch) relate_to(old / warp_size);
  const Outcome outcome = old == 0                        ? Outcome::replaces
                          : old % warp_size == Cell(lane) ? relation_.same_lane
                                                          : relation_.other_lane;
  if (outcome == Outcome::replaces) [[likely]]
    cell = own_cell(lane);
  else if (outcome == Outcome::undecided)
    visit_cell(cell, lane_bit(lane));
  else if (outcome != Outcome::is_covered)
    cell = shadow_.join(old, own_cell(lane), outcome == Outcome::settles);
}

// A third reader, in a kernel in which nothing can come after the two and not after it.
bool RaceFinder::visit_pair(Cell& cell, int lane) {
  const Sort sort = touch_.sort();
  Shadow::Link* pair = sort.overwrites() ? nullptr : shadow_.pair_in(cell);
  if (pair == nullptr) return false;
  const Touch &a = shadow_.touch(pair->first / warp_size),
              &b = shadow_.touch(pair->rest / warp_size);
  const Distance spread = distance(a.warp, b.warp), apart = distance(a.warp, touch_.warp);
  if (a.sort() != sort || b.sort() != sort || spread <= orders_ ||
      sort.conflicts(sort, Distance::blocks) || order_.is_behind_barrier(a, touch_.warp) ||
      order_.is_behind_barrier(b, touch_.warp))
    return false;
  if (apart > spread) pair->rest = own_cell(lane);
  if (std::max(apart, spread) == furthest()) cell = Shadow::settled(cell, sort);
  return true;
}

// Most runs of cells are empty, or hold the same lanes' last access.
[[gnu::always_inline]] inline bool RaceFinder::visit_alike(Cell* cells, int lane, Cell count) {
  const Cell leader = cells[0], slope = leader == 0 ? 0 : ~Cell{0};
  if (leader != 0 && (leader >= Shadow::first_compound || leader % warp_size != Cell(lane)))
    return false;
  Cell differences = 0;
  for (Cell next = 0; next < count; ++next) differences |= cells[next] ^ (leader + (next & slope));
  if (differences != 0) return false;
  if (leader != 0 && leader / warp_size != relation_.touch) relate_to(leader / warp_size);
  if (leader != 0 && relation_.same_lane != Outcome::replaces)
    return relation_.same_lane == Outcome::is_covered;
  const Cell own = own_cell(lane);
  for (Cell next = 0; next < count; ++next) cells[next] = own + next;
  return true;
}

void RaceFinder::visit_in_general(int lane, LaneMask together) {
  const Access& access = *access_;
  for (std::uint64_t offset = access.offset(lane), end = offset + access.size; offset < end;) {
    Shadow::Page& page = shadow_.page_at(*access.region, offset, access.alignment);
    Cell& cell = page.cells[offset % Shadow::page_bytes >> page.shift];
    offset += 1 << page.shift;
    if (together == 0)
      visit_lane(cell, lane);
    else if (!Shadow::is_settled_for(cell, touch_.sort()))
      visit_cell(cell, together);
  }
}

void RaceFinder::visit(LaneMask lanes) {
  const Access& access = *access_;
  number_ = relation_.touch = 0;
  if (!touch_.sort().overwrites() && orders_ == Distance::none) {
    // Of neighbours that share an address two stand for all, as no barrier can tell them apart.
    const LaneMask repeats = lanes & lanes << 1 &
                             (access.scatter       ? access.repeats
                              : access.stride == 0 ? all_lanes
                                                   : 0);
    lanes &= ~(repeats & repeats << 1);
  } else if (!touch_.sort().overwrites() && access.is_broadcast() && !std::has_single_bit(lanes)) {
    return visit_in_general(first_lane(lanes), lanes);
  }
  access.for_runs(lanes, [&](int lane, int count) {
    const std::uint64_t offset = access.offset(lane), first = offset % Shadow::page_bytes;
    Shadow::Page& page = shadow_.page_at(*access.region, offset, access.alignment);
    if (access.size != 1 << page.shift || first + count * access.size > Shadow::page_bytes) {
      for (int next = 0; next < count; ++next) visit_in_general(lane + next, 0);
      return;
    }
    Cell* cells = &page.cells[first >> page.shift];
    if (count == warp_size ? visit_alike(cells, 0, warp_size)
                           : count == 16 && visit_alike(cells, lane, 16))
      return;
    for (int next = 0; next < count; ++next) visit_lane(cells[next], lane + next);
  });
}

void RaceFinder::visit_cell(Cell& cell, LaneMask lanes) {
  Crowd& crowd = shadow_.unpack(cell);
  const Sort own = touch_.sort();
  const bool agrees = agrees_with_others(crowd, first_lane(lanes));
  if (std::exchange(crowd.follower, access_->step.block) != access_->step.block)
    crowd.followed = {};
  for (const int index : Lanes(crowd.sorts)) {
    const Sort sort(index);
    if (own.conflicts(sort, furthest()) && !(agrees && sort.overwrites()))
      check(crowd, sort, lanes, agrees);
  }
  for (const int index : Lanes(crowd.sorts))
    if (own.outranks(Sort(index))) drop_superseded(crowd, Sort(index), first_lane(lanes), agrees);
  const bool is_settled = remember(crowd, lanes);
  cell = shadow_.pack(cell, crowd, is_settled && std::has_single_bit(crowd.sorts));
}

/// Many threads may store one value at once, and each may then read it back.
bool RaceFinder::agrees_with_others(const Crowd& crowd, int lane) {
  if (!touch_.sort().overwrites() || (access_->unchanged & lane_bit(lane)) == 0) return false;
  return std::ranges::any_of(overwriting, [&](Sort sort) {
    const std::vector<Crowd::Member>& writes = crowd.members[sort.index];
    return writes.size() > few || std::ranges::any_of(writes, [&](const Crowd::Member& write) {
             return order_.followed(shadow_.touch(write.touch), write.lanes, touch_.warp, lane,
                                    Search::thorough) != write.lanes;
           });
  });
}

bool RaceFinder::has_written(const Crowd& crowd, WarpId warp, int lane) const {
  return std::ranges::any_of(overwriting, [&](Sort sort) {
    const std::vector<Crowd::Member>& writes = crowd.members[sort.index];
    return std::any_of(writes.rbegin(), writes.rend(), [&](const Crowd::Member& write) {
      return (write.lanes & lane_bit(lane)) != 0 && shadow_.touch(write.touch).warp == warp;
    });
  });
}

void RaceFinder::check(Crowd& crowd, Sort sort, LaneMask lanes, bool agrees) {
  const std::vector<Crowd::Member>& members = crowd.members[sort.index];
  const Sort own = touch_.sort();
  if (sort.overwrites() && !own.writes())
    for (const int lane : Lanes(lanes))
      if (has_written(crowd, touch_.warp, lane)) lanes &= ~lane_bit(lane);
  std::uint32_t& followed = crowd.followed[sort.index];
  for (std::size_t index = followed, races = 0; index < members.size() && races < few && lanes != 0;
       ++index) {
    const Touch earlier = shadow_.touch(members[index].touch);
    if (order_.block_follows(earlier, Search::quick)) {
      followed += followed == index;
      continue;
    }
    if (!own.conflicts(sort, distance(earlier.warp, touch_.warp))) continue;
    for (const int lane : Lanes(lanes)) {
      LaneMask racing = members[index].lanes;
      racing &= ~order_.followed(earlier, racing, touch_.warp, lane, Search::thorough);
      for (const int other : Lanes(agrees && !sort.writes() ? racing : 0))
        if (has_written(crowd, earlier.warp, other)) racing &= ~lane_bit(other);
      if (racing == 0) continue;
      found_(
          {{earlier, first_lane(racing)}, {touch_, lane}, access_->region, access_->offset(lane)});
      ++races;
      break;
    }
  }
}

void RaceFinder::drop_superseded(Crowd& crowd, Sort sort, int lane, bool agrees) {
  std::vector<Crowd::Member>& members = crowd.members[sort.index];
  // A store comes after all of them, or their races have just been reported.
  const bool drops_all = touch_.sort().overwrites() && !agrees;
  const std::size_t kept = drops_all ? 0 : members.size() - std::min(members.size(), few);
  for (Crowd::Member& member : std::span(members).subspan(kept))
    member.lanes &= drops_all ? 0
                              : ~order_.followed(shadow_.touch(member.touch), member.lanes,
                                                 touch_.warp, lane, Search::quick);
  members.erase(std::remove_if(members.begin() + std::ptrdiff_t(kept), members.end(),
                               [](const Crowd::Member& member) { return member.lanes == 0; }),
                members.end());
  crowd.followed[sort.index] = std::min<std::size_t>(crowd.followed[sort.index], kept);
  if (members.empty()) crowd.sorts &= ~(1U << sort.index);
}

bool RaceFinder::remember(Crowd& crowd, LaneMask lanes) {
  const Sort sort = touch_.sort();
  std::vector<Crowd::Member>& members = crowd.members[sort.index];
  const auto number = [&] { return own_cell(0) / warp_size; };
  // Stores that agree are all kept, since each lets its own thread read the value back.
  if (members.empty() || sort.overwrites()) return crowd.add(sort, {number(), lanes}), false;
  const WarpId first = shadow_.touch(members.front().touch).warp;
  const bool has_pair = members.size() > 1 || !std::has_single_bit(members.front().lanes);
  const Distance spread =
      has_pair ? distance(first, shadow_.touch(members.back().touch).warp) : Distance::none;
  const Distance apart = distance(first, touch_.warp);
  if (apart > orders_ && apart > spread) {
    members.resize(1);
    members.front().lanes = lane_bit(first_lane(members.front().lanes));
    crowd.followed[sort.index] = 0;
    crowd.add(sort, {number(), lane_bit(first_lane(lanes))});
  } else if (spread <= orders_) {
    crowd.add(sort, {number(), lanes});
  }
  const Distance widest = std::max(apart, spread);
  return widest > orders_ && widest == furthest();
}

}  // namespace kata::sim
