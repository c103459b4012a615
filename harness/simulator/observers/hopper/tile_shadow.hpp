/// @file
/// For each chunk of a cluster's shared memory, the uses that a later one might race with.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "simulator/observers/hopper/cluster_order.hpp"

namespace kata::sim {

/// One use of some bytes of a chunk.
struct TileMark {
  /// A thread's own, and then those of TileUse::Action.
  enum Kind : std::uint8_t { read, write, signal, fill, store, reduce, drain, multiply };
  static constexpr std::uint8_t no_layout = 1;

  Moment over;  ///< When it is.
  Site site = 0;
  std::uint16_t thread = 0, bytes = UINT16_MAX;  ///< The second has a bit for each.
  std::uint8_t rank = 0;
  Kind kind = read;
  std::uint8_t swizzle = no_layout;

  [[nodiscard]] bool is_asynchronous() const { return kind >= fill; }
  [[nodiscard]] bool only_reads() const { return kind == read || kind >= drain; }
  [[nodiscard]] bool is_atomic() const { return kind == signal || kind == reduce; }
  [[nodiscard]] bool conflicts_with(const TileMark& other) const {
    return !(only_reads() && other.only_reads()) && !(is_atomic() && other.is_atomic());
  }
};

class TileShadow {
 public:
  using Chunk = std::vector<TileMark>;

  /// The array's chunks, from the one that holds its first byte.
  std::vector<Chunk>& chunks_of(const Region& array) {
    return arrays_.try_emplace(&array, array.size / chunk_bytes + 2).first->second;
  }

  /// A write stands for all that came before it, and any other use for its own clock's last.
  static void add(Chunk& chunk, const TileMark& mark) {
    const bool overwrites = !mark.only_reads() && !mark.is_atomic();
    for (TileMark& old : chunk)
      if (overwrites || (old.over.clock == mark.over.clock && old.kind == mark.kind))
        old.bytes &= ~mark.bytes;
    std::erase_if(chunk, [](const TileMark& old) { return old.bytes == 0; });
    TileMark* last = chunk.empty() ? nullptr : &chunk.back();
    if (last && last->over.clock == mark.over.clock && last->over.time == mark.over.time &&
        last->site == mark.site && last->kind == mark.kind)
      last->bytes |= mark.bytes;
    else
      chunk.push_back(mark);
  }

 private:
  std::unordered_map<const Region*, std::vector<Chunk>> arrays_;
};

}  // namespace kata::sim
