/// @file
/// Rebuilds the chains of inlined calls from `.loc` lines, each of which names only one caller.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "simulator/ptx/syntax.hpp"

namespace kata::sim::ptx {

class PositionIndex {
 public:
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;  ///< File, line, column.

  explicit PositionIndex(std::vector<Position>& positions) : positions_(positions) {}

  /// The position with this key and caller, which is added if it is new.
  std::uint32_t add(const Key& key, std::uint32_t caller);

  /// What `inlined_at key` means after the position `previous`. nvcc spells out each chain once, so
  /// in a helper with several callers a key fits several. The code before it tells which is meant.
  std::uint32_t find_caller(const Key& key, std::uint32_t previous);

 private:
  [[nodiscard]] bool passes_through(std::uint32_t position, const Position& frame) const;

  std::vector<Position>& positions_;
  std::map<Key, std::vector<std::uint32_t>> recent_;  ///< The one used last comes first.
};

}  // namespace kata::sim::ptx
