/// @file
/// A set of offsets in a region: a bit for each element, in chunks that exist once they are used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "simulator/machine/access.hpp"
#include "simulator/machine/lazy_array.hpp"

namespace kata::sim {

class ByteSet {
 public:
  /// Bytes come and go in aligned elements of `grain`, a power of two.
  ByteSet(std::size_t size, std::size_t grain);
  ByteSet(const ByteSet& other);
  ByteSet& operator=(const ByteSet&) = delete;
  ~ByteSet();

  /// Several threads may add at once.
  void add(const Access& access);
  void add(std::uint64_t offset, std::uint64_t bytes);
  /// Of the same region, and at least as coarse.
  void add(const ByteSet& other);

  [[nodiscard]] std::size_t grain() const { return std::size_t{1} << shift_; }
  [[nodiscard]] bool contains(std::uint64_t offset) const {
    return first_in(offset, offset + 1).has_value();
  }
  /// Of the same region and grain.
  [[nodiscard]] bool contains(const ByteSet& other) const;
  [[nodiscard]] std::optional<std::uint64_t> first_in(std::uint64_t first, std::uint64_t end) const;
  [[nodiscard]] std::optional<std::uint64_t> first_in(const ByteSet& other) const;
  /// The least member, and one past the greatest.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> bounds() const;
  /// Calls `visit(first, end)` for each run of members, in order, until it returns false.
  void for_runs(const std::function<bool(std::uint64_t, std::uint64_t)>& visit) const;
  /// What it takes to hold.
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  static constexpr std::uint64_t word_bits = 64, most_chunk_words = 256;

  void set(std::uint64_t word, std::uint64_t bits);
  /// Calls `visit(word, bits)` for the words from `first` up to `end` that have any, until it
  /// returns false. Returns whether it never did.
  template <class Visit>
  bool for_words(std::uint64_t first, std::uint64_t end, Visit visit) const;

  std::size_t size_;
  int shift_;
  std::uint64_t words_;
  LazyArray<std::uint64_t*> chunks_;
};

}  // namespace kata::sim
