/// @file
/// Finds the races among a kernel, the work that it enqueues, the work of that, and so on. To the
/// host's streams they are all one operation.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "simulator/observers/footprint.hpp"
#include "simulator/observers/race/parent_history.hpp"

namespace kata::sim {

class NestedRaces {
 public:
  explicit NestedRaces(FindingLog& log) : log_(log) {}

  /// Every launch is told, in the order in which they run. Only a parent has a history.
  void add_launch(const OperationPtr& operation, const Footprint& footprint,
                  std::optional<ParentHistory> history);
  void add_transfer(const OperationPtr& operation, const Region& region, const Extent& extent,
                    bool writes);

 private:
  struct Member {
    OperationPtr operation;
    Member* parent = nullptr;
    /// The nearest of itself and its ancestors that may run while its own parent does.
    const Member* overlapping = nullptr;
    std::size_t depth = 0;
    std::optional<ParentHistory> history;
    std::vector<const Member*> children;

    [[nodiscard]] const Nesting& nesting() const { return *operation->nesting; }
  };
  /// What one instruction of a launch, or one whole transfer, did to a region.
  struct Use {
    const Member* member = nullptr;
    AccessKind kind = AccessKind::load;
    Sort sort{0};
    std::optional<Site> site;
    std::shared_ptr<const ByteSet> bytes;
    std::uint64_t first = 0, end = 0;
  };
  /// By the bit width of their length, and then by their first byte.
  using Uses = std::map<int, std::multimap<std::uint64_t, Use>>;

  /// Null if the operation is the host's.
  Member* member_for(const OperationPtr& operation);
  static bool precedes(const Member* earlier, const Member* later);
  void add(const Region& region, Use use);
  void compare_with_relatives(const Uses& uses, const Region& region, const Use& use);
  /// `child` is the member of the use, or an ancestor of it.
  void compare_with_parent(const Member& child, const Region& region, const Use& use);
  void report(const char* variant, const Use& first, const Use& second, const Region& region,
              std::uint64_t offset);

  FindingLog& log_;
  std::deque<Member> members_;  ///< By Nesting::number.
  std::unordered_map<const Region*, Uses> reads_, writes_;
};

}  // namespace kata::sim
