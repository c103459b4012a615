#include "simulator/observers/race/nested_races.hpp"

#include <algorithm>
#include <bit>

namespace kata::sim {

NestedRaces::Member* NestedRaces::member_for(const OperationPtr& operation) {
  if (!operation->nesting) return nullptr;
  const Nesting& nesting = *operation->nesting;
  if (nesting.number >= members_.size()) members_.resize(nesting.number + 1);
  Member &member = members_[nesting.number], &parent = members_[nesting.parent];
  if (member.operation) return &member;
  member = {operation, &parent, nesting.is_tail ? parent.overlapping : &member, parent.depth + 1};
  parent.children.push_back(&member);
  if (nesting.is_tail) parent.history.reset();  // All that could overlap the parent has run.
  if (member.overlapping == nullptr) {
    reads_.clear();
    writes_.clear();
  }
  return &member;
}

void NestedRaces::add_launch(const OperationPtr& operation, const Footprint& footprint,
                             std::optional<ParentHistory> history) {
  Member* member = member_for(operation);
  if (member == nullptr) {
    members_.clear();
    reads_.clear();
    writes_.clear();
    if (history) members_.push_back({.operation = operation, .history = std::move(history)});
    return;
  }
  member->history = std::move(history);
  for (const Footprint::Print& print : footprint.prints()) {
    const Sort sort(print.ordering, print.kind != AccessKind::load);
    if (!print.region->freed)
      add(*print.region, {member, print.kind, sort, print.site, print.bytes});
  }
}

void NestedRaces::add_transfer(const OperationPtr& operation, const Region& region,
                               const Extent& extent, bool writes) {
  const Member* member = member_for(operation);
  if (member == nullptr) return;
  auto bytes = std::make_shared<ByteSet>(region.size, 1);
  for (std::size_t row = 0; row < extent.rows; ++row)
    bytes->add(extent.address - region.address + row * extent.pitch, extent.width);
  add(region, {.member = member,
               .kind = writes ? AccessKind::store : AccessKind::load,
               .sort = {Sort::plain, writes},
               .bytes = bytes});
}

// An ancestor counts as earlier here: its history tells how much of it really is.
bool NestedRaces::precedes(const Member* earlier, const Member* later) {
  while (later->depth > earlier->depth) later = later->parent;
  while (earlier->depth > later->depth) earlier = earlier->parent;
  if (earlier == later) return true;
  while (earlier->parent != later->parent) {
    earlier = earlier->parent;
    later = later->parent;
  }
  return later->nesting().follows(earlier->nesting());
}

void NestedRaces::add(const Region& region, Use use) {
  std::tie(use.first, use.end) = use.bytes->bounds();
  for (const Member* child = use.member->overlapping; child != nullptr;
       child = child->parent->overlapping)
    compare_with_parent(*child, region, use);
  compare_with_relatives(writes_[&region], region, use);
  if (use.sort.writes()) compare_with_relatives(reads_[&region], region, use);
  Uses& uses = (use.sort.writes() ? writes_ : reads_)[&region];
  uses[static_cast<int>(std::bit_width(use.end - use.first))].emplace(use.first, use);
}

void NestedRaces::compare_with_relatives(const Uses& uses, const Region& region, const Use& use) {
  for (const auto& [width, by_first] : uses) {
    const std::uint64_t from = use.first - std::min(use.first, std::uint64_t{1} << width);
    for (auto entry = by_first.lower_bound(from); entry != by_first.end() && entry->first < use.end;
         ++entry) {
      const Use& earlier = entry->second;
      if (earlier.end <= use.first || !use.sort.conflicts(earlier.sort, Distance::blocks) ||
          precedes(earlier.member, use.member))
        continue;
      if (const auto offset = use.bytes->first_in(*earlier.bytes)) {
        report("children", earlier, use, region, *offset);
        break;
      }
    }
  }
}

void NestedRaces::compare_with_parent(const Member& child, const Region& region, const Use& use) {
  Member& parent = *child.parent;
  if (!parent.history) return;
  ParentHistory& history = *parent.history;
  const std::vector<ParentHistory::Stroke>& strokes = history.strokes[&region];
  const std::uint64_t from = use.first - std::min(use.first, ParentHistory::longest_stroke);
  for (auto stroke = std::ranges::lower_bound(strokes, from, {}, &ParentHistory::Stroke::first);
       stroke != strokes.end() && stroke->first < use.end; ++stroke) {
    if (!use.sort.conflicts(stroke->touch.sort(), Distance::blocks)) continue;
    const auto common_byte = [&](int lane) {
      const std::uint64_t first =
          stroke->first + std::uint64_t{stroke->stride} * (lane - first_lane(stroke->lanes));
      return first + stroke->size <= use.first ? std::nullopt
                                               : use.bytes->first_in(first, first + stroke->size);
    };
    LaneMask racing = 0;
    for (const int lane :
         Lanes(stroke->lanes & ~history.lanes_before(*stroke, child.nesting().index)))
      if (common_byte(lane)) racing |= lane_bit(lane);
    // It also comes after all that the work before it in its stream came after.
    for (auto sibling = parent.children.rbegin(); racing != 0 && sibling != parent.children.rend();
         ++sibling)
      if (child.nesting().follows((*sibling)->nesting()))
        racing &= ~history.lanes_before(*stroke, (*sibling)->nesting().index);
    if (racing == 0) continue;
    const Touch& touch = stroke->touch;
    const Use own{.member = &parent, .kind = touch.kind(), .site = touch.site};
    const std::uint64_t offset = common_byte(first_lane(racing)).value_or(0);
    const auto& [step, time, knew] = history.enqueuers[child.nesting().index];
    const bool is_own = touch.warp == warp_id(step) && (racing & step.lanes) != 0;
    const bool is_later =
        block_of(touch.warp) == step.block && (is_own || touch.clock > knew.order.now);
    report(is_later ? "after-child" : "before-child", own, use, region, offset);
    return;
  }
}

void NestedRaces::report(const char* variant, const Use& first, const Use& second,
                         const Region& region, std::uint64_t offset) {
  events::Finding* finding =
      log_.add("race", variant, first.site.value_or(0), second.site.value_or(0));
  if (finding == nullptr) return;
  const std::array sides{std::pair<std::string, const Use*>("first", &first),
                         std::pair<std::string, const Use*>("second", &second)};
  for (const auto& [role, use] : sides) {
    const Operation& operation = *use->member->operation;
    const bool has_own_line =
        use->site && (!log_.is_library_code(*use->site) || !operation.nesting);
    finding->locations.push_back(has_own_line ? log_.locate(role, *use->site)
                                              : events::Location{role, operation.nesting->frames});
    finding->facts.emplace_back(role + "_action", action_of(use->kind));
    finding->facts.emplace_back(role + "_operation", operation.name);
  }
  finding->locations.push_back({"launch", second.member->nesting().frames});
  finding->facts.emplace_back("offset", static_cast<std::int64_t>(offset));
  FindingLog::describe(*finding, region);
}

}  // namespace kata::sim
