/// @file
/// The few operations on a warp's words that a compiler does not turn into vector code by itself.
#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "simulator/machine/lanes.hpp"

namespace kata::sim::simd {

namespace hn = hwy::HWY_NAMESPACE;

/// At most eight lanes, so that a vector's share of a LaneMask fits in a byte.
constexpr hn::CappedTag<std::uint32_t, 8> words;
constexpr hn::RebindToSigned<decltype(words)> signed_words;
using Vector = hn::Vec<decltype(words)>;

/// Calls `visit(first)` with the first lane of each vector of a warp.
template <class Visit>
[[gnu::always_inline]] inline void for_vectors(Visit visit) {
  const int step = static_cast<int>(hn::Lanes(words));
#pragma GCC unroll 8
  for (int first = 0; first < warp_size; first += step) visit(first);
}

inline Vector load(const void* lanes, int first) {
  constexpr hn::Repartition<std::uint8_t, decltype(words)> bytes;
  return hn::BitCast(words, hn::LoadU(bytes, static_cast<const std::uint8_t*>(lanes) + 4 * first));
}

inline void store(Vector vector, Word& word, int first) { hn::StoreU(vector, words, &word[first]); }

/// The part of `lanes` that belongs to the vector.
inline auto among(LaneMask lanes, int first) {
  const std::uint8_t bits[8] = {static_cast<std::uint8_t>(lanes >> first)};
  return hn::LoadMaskBits(words, bits);
}

/// The lanes for which `test(first)` makes a true mask.
template <class Test>
[[gnu::always_inline]] inline LaneMask lanes_where(Test test) {
  LaneMask lanes = 0;
  for_vectors([&](int first) {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(words, test(first), bits);
    lanes |= LaneMask{bits[0]} << first;
  });
  return lanes;
}

inline bool is_zero(Vector vector) { return hn::AllTrue(words, hn::Eq(vector, hn::Zero(words))); }

inline void copy(Word& to, const void* from) {
  for_vectors([&](int first) { store(load(from, first), to, first); });
}

inline void fill(Word& to, std::uint32_t value) {
  for_vectors([&](int first) { store(hn::Set(words, value), to, first); });
}

inline void broadcast(Word& to, const void* word) {
  std::uint32_t value = 0;
  std::memcpy(&value, word, sizeof value);
  fill(to, value);
}

/// Loads the word at each lane's offset.
inline void gather(Word& to, const std::byte* data, const std::uint32_t* offsets) {
  // Tiles whose rows are shorter than a warp give each vector a broadcast or a run of its own.
  const Vector in_a_row = hn::ShiftLeft<2>(hn::Iota(words, 0));
  for_vectors([&](int first) {
    const std::byte* start = data + offsets[first];
    const Vector apart = hn::Sub(load(offsets, first), hn::Set(words, offsets[first]));
    std::uint32_t value = 0;
    if (is_zero(apart)) {
      std::memcpy(&value, start, sizeof value);
      store(hn::Set(words, value), to, first);
    } else if (is_zero(hn::Xor(apart, in_a_row))) {
      store(load(start, 0), to, first);
    } else {
      for (std::size_t lane = first; lane < first + hn::Lanes(words); ++lane)
        std::memcpy(&to[lane], data + offsets[lane], sizeof value);
    }
  });
}

/// Whether each of `lanes` holds `start` plus its offset.
[[gnu::always_inline]] inline bool follow(const Word& word, std::uint32_t start,
                                          const std::uint32_t* offsets, LaneMask lanes) {
  const auto expected = [&](int first) {
    return hn::Add(hn::Set(words, start), load(offsets, first));
  };
  if (lanes != all_lanes)
    return (lanes & ~lanes_where([&](int first) {
              return hn::Eq(load(&word, first), expected(first));
            })) == 0;
  Vector differences = hn::Zero(words);
  for_vectors([&](int first) {
    differences = hn::Or(differences, hn::Xor(load(&word, first), expected(first)));
  });
  return is_zero(differences);
}

/// Copies only these lanes.
inline void blend(Word& to, const Word& from, LaneMask lanes) {
  for_vectors([&](int first) {
    store(hn::IfThenElse(among(lanes, first), load(&from, first), load(&to, first)), to, first);
  });
}

inline LaneMask equal_lanes(const void* a, const void* b) {
  return lanes_where([&](int first) { return hn::Eq(load(a, first), load(b, first)); });
}

/// The lanes in which a predicate is true.
inline LaneMask true_lanes(const Word& predicate) {
  return lanes_where(
      [&](int first) { return hn::TestBit(load(&predicate, first), hn::Set(words, 1)); });
}

}  // namespace kata::sim::simd
