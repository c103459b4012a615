/// @file
/// A set of offsets in a region, whose cost follows the part of the region that it covers.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

namespace kata::sim {

class ByteSet {
 public:
  void add(std::uint64_t offset, std::uint64_t bytes) {
    first_ = std::min(first_, offset);
    end_ = std::max(end_, offset + bytes);
    if (chunks_.size() <= end_ / chunk_bytes) chunks_.resize(end_ / chunk_bytes + 1);
    for (std::uint64_t byte = offset; byte < offset + bytes; ++byte) {
      std::unique_ptr<Chunk>& chunk = chunks_[byte / chunk_bytes];
      if (!chunk) chunk = std::make_unique<Chunk>();
      (*chunk)[byte % chunk_bytes] = true;
    }
  }

  [[nodiscard]] bool contains(std::uint64_t offset) const {
    return offset < end_ && chunks_[offset / chunk_bytes] &&
           chunks_[offset / chunk_bytes]->test(offset % chunk_bytes);
  }

  /// The least member, and one past the greatest.
  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  static constexpr std::uint64_t chunk_bytes = 1 << 16;
  using Chunk = std::bitset<chunk_bytes>;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::uint64_t first_ = UINT64_MAX, end_ = 0;
};

}  // namespace kata::sim
