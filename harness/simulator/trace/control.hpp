/// @file
/// What a check tells a trace: which run to follow, and the shapes of its arrays.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kata::sim {

struct TracedArray {
  std::string name;
  const void* first = nullptr;
  std::string element;                        ///< As PTX names a type: "f32".
  std::vector<std::uint64_t> shape, strides;  ///< In elements.
  bool is_input = false;
};

/// Follows the launches from here on, if a trace was asked for.
void begin_trace(const std::vector<TracedArray>& arrays);
/// Returns whether this run had what was asked for.
bool end_trace();

}  // namespace kata::sim
