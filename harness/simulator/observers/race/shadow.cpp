#include "simulator/observers/race/shadow.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace kata::sim {
namespace {

/// A longer list is quicker to use as a crowd.
constexpr std::size_t longest_list = 4;

}  // namespace

void Crowd::add(Sort sort, Member member) {
  std::vector<Member>& list = members[sort.index];
  sorts |= 1U << sort.index;
  if (!list.empty() && list.back().touch == member.touch)
    list.back().lanes |= member.lanes;
  else
    list.push_back(member);
}

void Crowd::clear() {
  for (const int sort : Lanes(std::exchange(sorts, 0))) members[sort].clear();
  followed = {};
}

void Shadow::choose(const Region& region) {
  region_ = &region;
  table_ = &tables_.try_emplace(&region, region.size / page_bytes + 1).first->second;
}

void Shadow::prepare(Page*& page, std::uint32_t grain) {
  const int shift = std::countr_zero(grain);
  const std::size_t cells = (std::min<std::size_t>(page_bytes, region_->size) + grain - 1) >> shift;
  if (page == nullptr) {
    if (used_pages_.size() == pages_.size()) pages_.emplace_back();
    page = &pages_[used_pages_.size()];
    used_pages_.push_back(&page);
    page->cells.assign(cells, 0);
  } else {
    const std::vector<Cell> coarse = std::exchange(page->cells, std::vector<Cell>(cells));
    const int finer = page->shift - shift;
    for (std::size_t index = 0; index < cells; ++index)
      page->cells[index] =
          index % (1 << finer) == 0 ? coarse[index >> finer] : copy_of(coarse[index >> finer]);
  }
  page->shift = shift;
}

Cell Shadow::copy_of(Cell cell) {
  if (cell < first_compound) return cell;
  if (cell >> index_bits == crowd_tag) {
    const Cell copy = new_crowd();
    crowds_[copy & index_mask] = crowds_[cell & index_mask];
    return copy;
  }
  const Link link = links_[cell & index_mask];
  return (cell & ~index_mask) | (new_link({link.first, copy_of(link.rest)}) & index_mask);
}

std::uint32_t Shadow::number(const Touch& touch) {
  std::uint32_t& recent = recent_touches_[(touch.site + 7 * touch.warp) % recent_touches_.size()];
  if (recent < touches_.size() && touches_[recent] == touch) return recent;
  if (touches_.size() == first_compound / warp_size) throw std::bad_alloc();
  touches_.push_back(touch);
  return recent = touches_.size() - 1;
}

Cell Shadow::new_link(Link link) {
  if (spare_link_ == 0) {
    if (links_.size() > index_mask) throw std::bad_alloc();
    spare_link_ = links_.size();
    links_.emplace_back();
  }
  const std::uint32_t index = std::exchange(spare_link_, links_[spare_link_].rest);
  links_[index] = link;
  return list_tag << index_bits | index;
}

Cell Shadow::new_crowd() {
  if (spare_crowds_.empty()) {
    if (used_crowds_ == crowds_.size()) crowds_.emplace_back();
    spare_crowds_.push_back(used_crowds_++);
  }
  const std::uint32_t index = spare_crowds_.back();
  spare_crowds_.pop_back();
  return crowd_tag << index_bits | index;
}

Crowd& Shadow::unpack(Cell cell) {
  if (cell >> index_bits == crowd_tag) return crowds_[cell & index_mask];
  unpacked_.clear();
  const auto add = [&](Cell one) {
    unpacked_.add(touches_[one / warp_size].sort(), {one / warp_size, lane_bit(one % warp_size)});
  };
  while (cell >= first_compound) {
    Link& link = links_[cell & index_mask];
    add(link.first);
    cell = std::exchange(link.rest, std::exchange(spare_link_, cell & index_mask));
  }
  if (cell != 0) add(cell);
  return unpacked_;
}

Cell Shadow::pack(Cell old, Crowd& crowd, bool is_settled) {
  const bool was_crowd = old >> index_bits == crowd_tag;
  std::array<Cell, longest_list> singles;
  std::size_t count = 0;
  for (const int sort : Lanes(crowd.sorts)) {
    for (const Crowd::Member& member : crowd.members[sort]) {
      if (count + std::popcount(member.lanes) > longest_list) {
        if (was_crowd) return old;
        const Cell cell = new_crowd();
        std::swap(crowds_[cell & index_mask], crowd);
        return cell;
      }
      for (const int lane : Lanes(member.lanes)) singles[count++] = member.touch * warp_size + lane;
    }
  }
  if (was_crowd) spare_crowds_.push_back(old & index_mask);
  Cell cell = count == 0 ? 0 : singles[--count];
  while (count > 0) cell = new_link({singles[--count], cell});
  return is_settled && cell >= first_compound ? settled(cell, Sort(first_lane(crowd.sorts))) : cell;
}

void Shadow::clear() {
  for (Page** page : used_pages_) *page = nullptr;
  used_pages_.clear();
  touches_.resize(1);
  links_.resize(1);
  spare_link_ = used_crowds_ = 0;
  spare_crowds_.clear();
}

void Shadow::reset() {
  clear();
  tables_.clear();
  crowds_.clear();
  region_ = nullptr;
}

}  // namespace kata::sim
