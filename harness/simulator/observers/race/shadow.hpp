/// @file
/// Who last touched each word of a region.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/machine/code.hpp"

namespace kata::sim {

/// A logical time. It advances at launches, blocks, barriers and fences; zero is "never".
using Clock = std::uint32_t;

/// A thread of a launch: its block's index, then ten bits for its index in the block.
using ThreadId = std::uint32_t;
constexpr int thread_bits = 10;
constexpr std::uint32_t block_of(ThreadId thread) { return thread >> thread_bits; }
constexpr std::uint32_t index_in_block(ThreadId thread) { return thread % (1 << thread_bits); }

/// One thread's access to one cell.
struct Touch {
  Clock clock = 0;
  ThreadId thread = 0;
  Site site : 27 = 0;
  std::uint32_t is_volatile : 1 = 0, strong : 1 = 0, block_scope : 1 = 0, compare_and_swap : 1 = 0;
  std::uint32_t agreed : 1 = 0;  ///< Other threads stored the same value at the same time.
};

/// Two accesses that nothing orders stand for all such accesses: a later one that is ordered
/// after one of them usually is not after the other.
using TouchPair = std::array<Touch, 2>;

/// Cells are words until something touches part of one; then that page's cells become bytes.
/// A page keeps only the kinds of access that it has seen.
struct ShadowPage {
  static constexpr std::uint32_t bytes = 4096;

  int shift = 2;
  std::vector<Touch> writes;
  std::vector<TouchPair> reads, atomics;

  [[nodiscard]] std::size_t cells() const { return bytes >> shift; }

  void split_into_bytes() {
    shift = 0;
    split(writes);
    split(reads);
    split(atomics);
  }

 private:
  template <typename Cell>
  static void split(std::vector<Cell>& words) {
    std::vector<Cell> split_cells(words.size() * 4);
    for (std::size_t byte = 0; byte < split_cells.size(); ++byte)
      split_cells[byte] = words[byte / 4];
    words = std::move(split_cells);
  }
};

}  // namespace kata::sim
