#include "simulator/observers/race/race_finder.hpp"

#include <algorithm>
#include <bit>

namespace kata::sim {
namespace {

using Search = HappensBefore::Search;

/// Of a long list, so many are reported, and so many at its end may be superseded by one access.
constexpr std::size_t few = 4;
constexpr std::array overwriting{Sort(Sort::plain, true), Sort(Sort::is_volatile, true)};

/// Places in one block have its number, so that no other's are taken for them.
HappensBefore::Place place_in_block(const Step& step, std::uint64_t key) {
  return {step.block + 1, key};
}

}  // namespace

void RaceFinder::begin_launch(const Launch& launch, const CodeMap& /*code*/) {
  orders_ = launch.kernel->conduct.orders;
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
  in(step.block).arrive(step, place_in_block(step, key));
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
    if (access.kind != AccessKind::store) order_.acquire(touch_.warp, lane, place);
    if (is_shared == checks_shared_) visit(lane_bit(lane));
    if (access.writes()) order_.release(touch_.warp, lane, place);
  }
}

Cell RaceFinder::own_cell(int lane) {
  if (number_ == 0) number_ = shadow_.number(touch_);
  return number_ * warp_size + lane;
}

const RaceFinder::Relation& RaceFinder::relation_to(std::uint32_t touch) {
  if (relation_.touch == touch) return relation_;
  const Touch& earlier = shadow_.touch(touch);
  relation_ = {touch};
  const bool outranks = touch_.sort().outranks(earlier.sort());
  if (outranks && order_.is_behind_barrier(earlier, touch_.warp))
    relation_.same_lane = relation_.other_lane = Outcome::replaces;
  else if (earlier.warp == touch_.warp && outranks)
    relation_.same_lane = Outcome::replaces;
  else if (earlier.warp == touch_.warp && earlier.clock == touch_.clock &&
           earlier.sort().outranks(touch_.sort()))
    relation_.same_lane = Outcome::is_covered;
  return relation_;
}

// Most accesses are a whole warp's to cells in a row, which are empty or hold its own last access.
bool RaceFinder::visit_run() {
  const Access& access = *access_;
  const std::uint64_t first = access.first % Shadow::page_bytes;
  if (!access.is_run() || first + access.reach > Shadow::page_bytes) return false;
  Shadow::Page& page = shadow_.page_at(*access.region, access.first, access.alignment);
  if (access.size != 1 << page.shift) return false;
  Cell* cells = &page.cells[first >> page.shift];
  const Cell leader = cells[0], slope = leader == 0 ? 0 : ~Cell{0};
  Cell differences = leader % warp_size | (leader & Shadow::first_compound);
  for (Cell lane = 0; lane < warp_size; ++lane)
    differences |= cells[lane] ^ (leader + (lane & slope));
  if (differences != 0) return false;
  const Outcome outcome =
      leader == 0 ? Outcome::replaces : relation_to(leader / warp_size).same_lane;
  if (outcome == Outcome::replaces) {
    const Cell own = own_cell(0);
    for (Cell lane = 0; lane < warp_size; ++lane) cells[lane] = own + lane;
  }
  return outcome != Outcome::undecided;
}

void RaceFinder::visit(LaneMask lanes) {
  const Access& access = *access_;
  const Sort sort = touch_.sort();
  number_ = 0;
  relation_ = {};
  if (lanes == all_lanes && visit_run()) return;
  // The lanes of a broadcast go together. Two stand for all, unless a barrier can tell them apart.
  const bool is_broadcast = access.is_broadcast() && !sort.overwrites();
  if (is_broadcast && orders_ == Distance::none)
    lanes = lane_bit(first_lane(lanes)) | lane_bit(last_lane(lanes));
  const bool goes_together =
      is_broadcast && orders_ != Distance::none && !std::has_single_bit(lanes);
  for (const int lane : Lanes(goes_together ? lane_bit(first_lane(lanes)) : lanes)) {
    for (std::uint64_t offset = access.offset(lane), end = offset + access.size; offset < end;) {
      Shadow::Page& page = shadow_.page_at(*access.region, offset, access.alignment);
      Cell& cell = page.cells[offset % Shadow::page_bytes >> page.shift];
      offset += 1 << page.shift;
      Outcome outcome = Outcome::undecided;
      if (cell >= Shadow::first_compound || goes_together) {
        if (Shadow::is_settled_for(cell, sort)) continue;
      } else if (cell == 0) {
        outcome = Outcome::replaces;
      } else {
        const Relation& relation = relation_to(cell / warp_size);
        outcome = cell % warp_size == Cell(lane) ? relation.same_lane : relation.other_lane;
      }
      if (outcome == Outcome::replaces) cell = own_cell(lane);
      if (outcome == Outcome::undecided) visit_cell(cell, goes_together ? lanes : lane_bit(lane));
    }
  }
}

void RaceFinder::visit_cell(Cell& cell, LaneMask lanes) {
  Crowd& crowd = shadow_.unpack(cell);
  const Sort own = touch_.sort();
  const bool agrees = agrees_with_others(crowd, first_lane(lanes));
  if (std::exchange(crowd.follower, access_->step.block) != access_->step.block)
    crowd.followed = {};
  for (const int index : Lanes(crowd.sorts)) {
    const Sort sort(index);
    const Distance furthest = checks_shared_ ? Distance::warps : Distance::blocks;
    if (own.conflicts(sort, furthest) && !(agrees && sort.overwrites()))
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
  return widest > orders_ && widest == (checks_shared_ ? Distance::warps : Distance::blocks);
}

}  // namespace kata::sim
