/// @file
/// A warp's local memory. As on a GPU, the lanes' words are interleaved, so that a word at one
/// address in every lane moves as a register does.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simulator/machine/byte_states.hpp"
#include "simulator/machine/lanes.hpp"
#include "simulator/machine/register.hpp"

namespace kata::sim {

class Stack {
 public:
  static constexpr std::size_t word_bytes = sizeof(std::uint32_t);

  /// Of each lane.
  [[nodiscard]] std::size_t bytes() const { return words_.size() * word_bytes; }
  void grow(std::size_t bytes);
  /// Makes whole words never written.
  void forget(std::size_t offset, std::size_t bytes, LaneMask lanes);

  /// Whole words, with their states.
  void copy(std::size_t to, std::size_t from, std::size_t bytes, LaneMask lanes);

  // The word at an aligned offset, in every lane.
  [[nodiscard]] Word& word(std::size_t offset) { return words_[offset / word_bytes].lanes; }
  /// The lanes in which any of its bytes is undefined.
  [[nodiscard]] LaneMask& undefined(std::size_t offset) {
    return marks_[offset / word_bytes].undefined;
  }

  // For a whole warp. These return false, having done nothing, unless the word is wholly undefined
  // in every lane, and has an origin there.
  bool load_marked(std::size_t offset, Register& result) const;
  bool store_marked(std::size_t offset, const Register& value);
  /// Makes the words defined that have one of these origins.
  void define(const std::bitset<256>& origins);

  // Any bytes of one lane.
  void read(int lane, std::size_t offset, std::size_t bytes, std::byte* data,
            ByteState* states) const;
  void write(int lane, std::size_t offset, std::size_t bytes, const std::byte* data,
             const ByteState* states);

  [[nodiscard]] std::span<const std::byte> contents() const {
    return std::as_bytes(std::span(words_));
  }

 private:
  struct alignas(32) AlignedWord {
    Word lanes{};
  };
  struct Marks {
    LaneMask undefined = all_lanes;
    LaneMask described = 0;  ///< The undefined lanes that have an entry in `states_`.
  };

  /// The four bytes' states, packed as the bytes are.
  [[nodiscard]] std::uint32_t states_of(int lane, std::size_t word) const;

  std::vector<AlignedWord> words_;
  std::vector<Marks> marks_;
  std::vector<Word> states_;  ///< Only as long as it has had to be.
};

}  // namespace kata::sim
