#include "simulator/ptx/position_index.hpp"

#include <algorithm>

namespace kata::sim::ptx {
namespace {

/// These keep the search short in code that is inlined many times, or very deeply.
constexpr std::size_t remembered_callers = 16;
constexpr int frames_compared = 12;

}  // namespace

std::uint32_t PositionIndex::add(const Key& key, std::uint32_t caller) {
  std::vector<std::uint32_t>& recent = recent_[key];
  auto known = std::ranges::find(recent, caller,
                                 [this](std::uint32_t at) { return positions_[at].inlined_at; });
  if (known == recent.end()) {
    positions_.push_back({std::get<0>(key), std::get<1>(key), caller});
    if (recent.size() == remembered_callers) recent.pop_back();
    known = recent.insert(recent.end(), positions_.size() - 1);
  }
  std::rotate(recent.begin(), known, known + 1);
  return recent.front();
}

std::uint32_t PositionIndex::find_caller(const Key& key, std::uint32_t previous) {
  const std::vector<std::uint32_t>& recent = recent_[key];
  if (recent.empty()) return add(key, 0);
  for (int depth = 0; previous != 0 && depth < frames_compared; ++depth) {
    for (const std::uint32_t candidate : recent)
      if (passes_through(candidate, positions_[previous]))
        return add(key, positions_[candidate].inlined_at);
    previous = positions_[previous].inlined_at;
  }
  return recent.front();
}

bool PositionIndex::passes_through(std::uint32_t position, const Position& frame) const {
  for (int depth = 0; position != 0 && depth < frames_compared; ++depth) {
    const Position& each = positions_[position];
    if (each.file == frame.file && each.line == frame.line) return true;
    position = each.inlined_at;
  }
  return false;
}

}  // namespace kata::sim::ptx
