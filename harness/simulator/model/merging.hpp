/// @file
/// The accesses to shared or constant memory that ptxas makes of those in the PTX.
///
/// It merges neighbours into wider accesses where it can prove their alignment, and narrows a
/// vector load to the elements that are used. The hardware counts what comes out.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

/// One machine instruction's access.
struct Piece {
  std::int64_t offset = 0;  ///< From the address in the PTX statement.
  std::uint32_t size = 0;

  bool operator==(const Piece&) const = default;
};

/// A statement that was merged into another has no pieces. One that is missing stays as written.
using MergePlan = std::unordered_map<const ptx::Statement*, std::vector<Piece>>;

/// The plan for arrays that start at a multiple of `array_alignment` in that space.
MergePlan plan_merging(const ptx::Function& function, std::uint32_t array_alignment,
                       std::string_view space = "shared");

/// The plans for one space, each made when it is first needed.
class MergePlans {
 public:
  explicit MergePlans(std::string_view space) : space_(space) {}

  /// Of an access of `size` bytes, whose statement is null if it stands in no function.
  std::vector<Piece> pieces_of(const ptx::Function* function, const ptx::Statement* statement,
                               std::uint32_t size, std::uint32_t array_alignment);

 private:
  std::string_view space_;
  std::map<std::pair<const ptx::Function*, std::uint32_t>, MergePlan> plans_;
};

}  // namespace kata::sim
