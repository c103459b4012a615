/// @file
/// A piece of work in a stream, and the order that streams and events give such pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace kata::sim {

/// A launch, copy, fill or library call. It runs when it is enqueued; `after` keeps the order that
/// the program asked for, so that a race is found although this run did not lose it.
struct Operation {
  std::string name;  ///< The kernel's or the API call's.
  report::HostStack where;
  std::size_t stream = 0;
  /// For each stream, how many of its operations are over once this one is; so it counts itself.
  std::vector<std::uint64_t> after;
  /// Equal for operations of one stream with no event or other work between them. Whatever else
  /// comes after one of them comes after all.
  std::uint64_t streak = 0;

  [[nodiscard]] bool precedes(const Operation& later) const {
    return stream < later.after.size() && later.after[stream] >= after[stream];
  }
};

using OperationPtr = std::shared_ptr<const Operation>;

/// `rows` runs of `width` bytes, `pitch` bytes apart.
struct Extent {
  std::uint64_t address = 0;
  std::size_t width = 0, rows = 1, pitch = 0;

  bool operator==(const Extent&) const = default;
};

}  // namespace kata::sim
