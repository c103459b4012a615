/// @file
/// For each cell of memory, the accesses that a later one might race with.
///
/// A cell is as large as the smallest access to its page. It takes four bytes while one thread's
/// access stands for all, which is nearly always.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "simulator/machine/lazy_array.hpp"
#include "simulator/observers/race/touch.hpp"

namespace kata::sim {

/// Zero if it is empty. Below `first_compound`, a touch's number and then five bits for its lane.
using Cell = std::uint32_t;

/// All of a cell's accesses, unpacked.
struct Crowd {
  struct Member {
    std::uint32_t touch = 0;
    LaneMask lanes = 0;
  };

  std::array<std::vector<Member>, Sort::count> members;
  std::uint32_t sorts = 0;  ///< A bit for each of those lists that may have any.
  /// So many at the start of each list are known to come before the whole of one block.
  std::array<std::uint32_t, Sort::count> followed{};
  std::uint64_t follower = 0;

  void add(Sort sort, Member member);
  void clear();
};

class Shadow {
 public:
  static constexpr Cell first_compound = Cell{1} << 31;
  static constexpr std::uint64_t page_bytes = 4096;

  /// One access of a few, and the rest.
  struct Link {
    Cell first = 0, rest = 0;
  };
  struct Page {
    int shift = 0;
    std::vector<Cell> cells;
  };

  /// The page that holds the offset, with cells no larger than `grain`.
  Page& page_at(const Region& region, std::uint64_t offset, std::uint32_t grain) {
    if (&region != region_) choose(region);
    Page*& page = (*table_)[offset / page_bytes];
    if (page == nullptr || grain >> page->shift == 0) prepare(page, grain);
    return *page;
  }

  /// Throws std::bad_alloc once there are more than a cell can name.
  std::uint32_t number(const Touch& touch);
  [[nodiscard]] const Touch& touch(std::uint32_t number) const { return touches_[number]; }

  /// The crowd is valid until pack() has put it back.
  Crowd& unpack(Cell cell);
  /// `is_settled` says that it has one sort alone, and that no more of that sort need be added.
  Cell pack(Cell old, Crowd& crowd, bool is_settled);
  [[nodiscard]] static bool is_settled_for(Cell cell, Sort sort) {
    return cell >> index_bits == settled_tag(sort);
  }

  /// Marks a list as pack() does, if cells can be settled for that sort.
  [[nodiscard]] static Cell settled(Cell list, Sort sort) {
    return settled_tag(sort) < 8 ? settled_tag(sort) << index_bits | (list & index_mask) : list;
  }
  /// Makes a list of two single accesses.
  Cell join(Cell first, Cell second, bool is_settled) {
    const Cell list = new_link({first, second});
    return is_settled ? settled(list, touch(first / warp_size).sort()) : list;
  }
  /// Null unless the cell is such a list.
  [[nodiscard]] Link* pair_in(Cell cell) {
    Link* link = cell >> index_bits == list_tag ? &links_[cell & index_mask] : nullptr;
    return link && link->rest < first_compound ? link : nullptr;
  }

  /// Empties every cell.
  void clear();
  /// Also forgets the regions, which may then be freed.
  void reset();

 private:
  static constexpr int index_bits = 29;
  static constexpr Cell list_tag = 4, crowd_tag = 5, index_mask = (Cell{1} << index_bits) - 1;
  static constexpr Cell settled_tag(Sort sort) {
    return sort == Sort(Sort::plain, false) ? 6 : sort == Sort(Sort::strong, true) ? 7 : 8;
  }

  void choose(const Region& region);
  void prepare(Page*& page, std::uint32_t grain);
  Cell copy_of(Cell cell);
  Cell new_link(Link link);
  Cell new_crowd();

  std::unordered_map<const Region*, LazyArray<Page*>> tables_;
  const Region* region_ = nullptr;
  LazyArray<Page*>* table_ = nullptr;
  std::vector<Page**> used_pages_;  ///< Where each of the first pages of `pages_` is listed.
  std::deque<Page> pages_;

  std::vector<Touch> touches_{Touch{}};
  std::array<std::uint32_t, 64> recent_touches_{};
  std::deque<Link> links_{Link{}};
  std::uint32_t spare_link_ = 0;
  std::deque<Crowd> crowds_;
  std::size_t used_crowds_ = 0;
  std::vector<std::uint32_t> spare_crowds_;
  Crowd unpacked_;
};

}  // namespace kata::sim
