/// @file
/// Finds two operations that touch one byte, at least one writing it, with no order between them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "simulator/observers/finding_log.hpp"
#include "simulator/observers/footprint.hpp"
#include "simulator/observers/race/touch.hpp"

namespace kata::sim {

class StreamRaces {
 public:
  explicit StreamRaces(FindingLog& log) : log_(log) {}

  void add_launch(const OperationPtr& operation, const Footprint& footprint);
  /// A copy, fill or library call.
  void add_transfer(const OperationPtr& operation, const Region& region, Extent extent,
                    bool writes);
  /// Every operation from now on comes after so many of each stream's.
  void settle(const std::vector<std::uint64_t>& finished) { finished_ = finished; }
  void forget(const Region& region) { uses_.erase(&region); }

 private:
  /// What one instruction of a launch, or one whole transfer, did to a region.
  struct Use {
    OperationPtr operation;
    AccessKind kind = AccessKind::load;
    Sort sort{0};
    std::optional<Site> site;
    std::shared_ptr<ByteSet> bytes;  ///< Of a launch.
    Extent extent;                   ///< Of a transfer. Its address is an offset in the region.
  };

  static std::optional<std::uint64_t> first_common_byte(const Use& a, const Use& b);
  /// Returns whether `use` now stands for `earlier` too.
  static bool absorb(Use& use, Use& earlier);
  void add(const Region& region, Use use);
  void report(const Use& first, const Use& second, const Region& region, std::uint64_t offset);

  FindingLog& log_;
  /// For each region and stream, in order.
  std::unordered_map<const Region*, std::map<std::size_t, std::vector<Use>>> uses_;
  std::vector<std::uint64_t> finished_;
};

}  // namespace kata::sim
