/// @file
/// The ways in which a problem can grow, from small sizes to an edge of its contract.
#pragma once

#include <vector>

#include "check/problem.hpp"

namespace kata::detail {

/// Some sizes grow together, and the others stay small. Each level doubles the sizes' product.
class Direction {
 public:
  /// Towards `largest`, for as far as the contract allows.
  Direction(const Contract& contract, SizeList small, SizeList largest);

  /// The level of the contract's edge.
  double top() const { return top_; }
  SizeList at(double level) const;

 private:
  const Contract* contract_;
  SizeList small_, largest_;
  double levels_ = 0, top_ = 0;
};

/// Seeded, within the contract, and none more than `spread` steps above its least.
SizeList draw_sizes(const Contract& contract, int spread);

/// Each dimension alone, each pair of those that can be long, and last of all every one.
std::vector<Direction> directions_of(const Contract& contract);

}  // namespace kata::detail
