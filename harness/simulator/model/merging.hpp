/// @file
/// The accesses to shared or constant memory that ptxas makes of those in the PTX.
///
/// It merges neighbours into wider accesses where it can prove their alignment, and narrows a
/// vector load to the elements that are used. The hardware counts what comes out.
#pragma once

#include <cstdint>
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

}  // namespace kata::sim
