#include "simulator/observers/byte_set.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace kata::sim {
namespace {

/// From bit `first` up to `end`, which may lie beyond the word.
std::uint64_t bits_between(std::uint64_t first, std::uint64_t end) {
  return (end >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << end) - 1) >> first << first;
}

}  // namespace

ByteSet::ByteSet(std::size_t size, std::size_t grain)
    : size_(size),
      shift_(std::countr_zero(grain)),
      words_((size >> shift_) / word_bits + 1),
      chunks_(words_ / most_chunk_words + 1) {}

ByteSet::ByteSet(const ByteSet& other) : ByteSet(other.size_, other.grain()) { add(other); }

ByteSet::~ByteSet() {
  for (const std::uint64_t* chunk : chunks_) delete[] chunk;
}

[[gnu::always_inline]] inline void ByteSet::set(std::uint64_t word, std::uint64_t bits) {
  const std::atomic_ref home(chunks_[word / most_chunk_words]);
  std::uint64_t* chunk = home.load(std::memory_order_acquire);
  if (chunk == nullptr) [[unlikely]] {
    auto* fresh = new std::uint64_t[std::min(words_, most_chunk_words)]();
    if (home.compare_exchange_strong(chunk, fresh))
      chunk = fresh;
    else
      delete[] fresh;
  }
  const std::atomic_ref own(chunk[word % most_chunk_words]);
  if ((own.load(std::memory_order_relaxed) & bits) != bits)
    own.fetch_or(bits, std::memory_order_relaxed);
}

void ByteSet::add(std::uint64_t offset, std::uint64_t bytes) {
  const std::uint64_t end = (offset + bytes) >> shift_;
  for (std::uint64_t bit = offset >> shift_; bit < end; bit += word_bits - bit % word_bits)
    set(bit / word_bits, bits_between(bit % word_bits, end - bit / word_bits * word_bits));
}

void ByteSet::add(const Access& access) {
  // Neighbouring runs mostly share a word.
  std::uint64_t word = 0, bits = 0;
  access.for_bytes([&](std::uint64_t offset, std::size_t bytes) {
    const std::uint64_t bit = offset >> shift_, end = bit % word_bits + (bytes >> shift_);
    if (end > word_bits) return add(offset, bytes);
    if (bit / word_bits != word && bits != 0) set(word, std::exchange(bits, 0));
    word = bit / word_bits;
    bits |= bits_between(bit % word_bits, end);
  });
  if (bits != 0) set(word, bits);
}

template <class Visit>
bool ByteSet::for_words(std::uint64_t first, std::uint64_t end, Visit visit) const {
  for (end = std::min(end, words_); first < end;) {
    const std::uint64_t* chunk = chunks_[first / most_chunk_words];
    const std::uint64_t last = std::min(end, (first / most_chunk_words + 1) * most_chunk_words);
    for (; chunk != nullptr && first < last; ++first)
      if (const std::uint64_t bits = chunk[first % most_chunk_words];
          bits != 0 && !visit(first, bits))
        return false;
    first = last;
  }
  return true;
}

void ByteSet::add(const ByteSet& other) {
  if (other.shift_ != shift_)
    return other.for_runs(
        [&](std::uint64_t first, std::uint64_t end) { return add(first, end - first), true; });
  other.for_words(0, words_,
                  [&](std::uint64_t word, std::uint64_t bits) { return set(word, bits), true; });
}

bool ByteSet::contains(const ByteSet& other) const {
  return &other == this || other.for_words(0, words_, [&](std::uint64_t word, std::uint64_t bits) {
    const std::uint64_t* chunk = chunks_[word / most_chunk_words];
    return chunk != nullptr && (bits & ~chunk[word % most_chunk_words]) == 0;
  });
}

std::optional<std::uint64_t> ByteSet::first_in(std::uint64_t first, std::uint64_t end) const {
  if (first >= std::min<std::uint64_t>(end, size_)) return std::nullopt;
  const std::uint64_t low = first >> shift_, high = ((end - 1) >> shift_) + 1;
  std::optional<std::uint64_t> found;
  for_words(low / word_bits, (high - 1) / word_bits + 1,
            [&](std::uint64_t word, std::uint64_t bits) {
              const std::uint64_t base = word * word_bits;
              bits &= bits_between(std::max(low, base) - base, high - base);
              if (bits != 0) found = std::max(first, (base + std::countr_zero(bits)) << shift_);
              return !found;
            });
  return found;
}

std::optional<std::uint64_t> ByteSet::first_in(const ByteSet& other) const {
  std::optional<std::uint64_t> found;
  other.for_runs(
      [&](std::uint64_t first, std::uint64_t end) { return !(found = first_in(first, end)); });
  return found;
}

std::pair<std::uint64_t, std::uint64_t> ByteSet::bounds() const {
  std::uint64_t end = 0;
  for_words(0, words_, [&](std::uint64_t word, std::uint64_t bits) {
    end = (word * word_bits + std::bit_width(bits)) << shift_;
    return true;
  });
  return {first_in(0, end).value_or(0), end};
}

void ByteSet::for_runs(const std::function<bool(std::uint64_t, std::uint64_t)>& visit) const {
  std::uint64_t first = 0, end = 0;
  const auto flush = [&] { return first == end || visit(first << shift_, end << shift_); };
  const bool goes_on = for_words(0, words_, [&](std::uint64_t word, std::uint64_t bits) {
    while (bits != 0) {
      const int low = std::countr_zero(bits), high = low + std::countr_one(bits >> low);
      if (word * word_bits + low != end) {
        if (!flush()) return false;
        first = word * word_bits + low;
      }
      end = word * word_bits + high;
      bits &= ~bits_between(0, high);
    }
    return true;
  });
  if (goes_on) flush();
}

std::size_t ByteSet::memory_bytes() const {
  const auto used =
      std::ranges::count_if(chunks_, [](const std::uint64_t* chunk) { return chunk != nullptr; });
  return sizeof(std::uint64_t) * (chunks_.size() + used * std::min(words_, most_chunk_words));
}

}  // namespace kata::sim
