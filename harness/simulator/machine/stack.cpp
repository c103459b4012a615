#include "simulator/machine/stack.hpp"

#include <algorithm>

#include "simulator/machine/simd.hpp"

namespace kata::sim {

void Stack::grow(std::size_t bytes) {
  if (bytes <= this->bytes()) return;
  words_.resize((bytes + word_bytes - 1) / word_bytes);
  marks_.resize(words_.size());
}

void Stack::forget(std::size_t offset, std::size_t bytes, LaneMask lanes) {
  for (Marks& marks : std::span(marks_).subspan(offset / word_bytes, bytes / word_bytes)) {
    marks.undefined |= lanes;
    marks.described &= ~lanes;
  }
}

void Stack::copy(std::size_t to, std::size_t from, std::size_t bytes, LaneMask lanes) {
  for (std::size_t done = 0; done < bytes; done += word_bytes) {
    simd::blend(word(to + done), word(from + done), lanes);
    undefined(to + done) &= ~lanes;
    for (const int lane : Lanes(undefined(from + done) & lanes)) {
      std::array<std::byte, word_bytes> data;
      std::array<ByteState, word_bytes> states;
      read(lane, from + done, word_bytes, data.data(), states.data());
      write(lane, to + done, word_bytes, data.data(), states.data());
    }
  }
}

std::uint32_t Stack::states_of(int lane, std::size_t word) const {
  if ((marks_[word].undefined & lane_bit(lane)) == 0) return byte_defined;
  if ((marks_[word].described & lane_bit(lane)) == 0) return 0x01010101 * byte_never_written;
  return states_[word][lane];
}

bool Stack::load_marked(std::size_t offset, Register& result) const {
  const std::size_t word = offset / word_bytes;
  if ((marks_[word].undefined & marks_[word].described) != all_lanes) return false;
  std::uint32_t uneven = 0;
  for (const std::uint32_t state : states_[word])
    uneven |= (state ^ std::rotl(state, 8)) | (ByteState(state) == byte_never_written);
  if (uneven != 0) return false;
  result.low = words_[word].lanes;
  result.undefined = result.described = all_lanes;
  result.undefined_bytes.fill(0xf);
  std::ranges::copy(states_[word], result.origin.begin());
  return true;
}

bool Stack::store_marked(std::size_t offset, const Register& value) {
  std::uint8_t in_all = 0xf;
  for (const std::uint8_t bytes : value.undefined_bytes) in_all &= bytes;
  if ((value.undefined & value.described) != all_lanes || in_all != 0xf) return false;
  const std::size_t word = offset / word_bytes;
  states_.resize(std::max(states_.size(), word + 1));
  words_[word].lanes = value.low;
  marks_[word] = {all_lanes, all_lanes};
  for (int lane = 0; lane < warp_size; ++lane)
    states_[word][lane] = 0x01010101U * value.origin[lane];
  return true;
}

void Stack::define(const std::bitset<256>& origins) {
  for (std::size_t word = 0; word < states_.size(); ++word) {
    for (const int lane : Lanes(marks_[word].undefined & marks_[word].described)) {
      const std::uint32_t state = states_[word][lane];
      if (origins[state & 0xff] || origins[state >> 24]) marks_[word].undefined &= ~lane_bit(lane);
    }
  }
}

void Stack::read(int lane, std::size_t offset, std::size_t bytes, std::byte* data,
                 ByteState* states) const {
  for (const std::size_t end = offset + bytes; offset < end;) {
    const std::size_t word = offset / word_bytes;
    const std::uint32_t value = words_[word].lanes[lane], state = states_of(lane, word);
    do {
      const std::size_t shift = offset % word_bytes * 8;
      *data++ = static_cast<std::byte>(value >> shift);
      *states++ = state >> shift;
    } while (++offset < end && offset % word_bytes != 0);
  }
}

void Stack::write(int lane, std::size_t offset, std::size_t bytes, const std::byte* data,
                  const ByteState* states) {
  for (const std::size_t end = offset + bytes; offset < end;) {
    const std::size_t word = offset / word_bytes;
    std::uint32_t value = words_[word].lanes[lane], state = states_of(lane, word);
    do {
      const std::size_t shift = offset % word_bytes * 8;
      value = (value & ~(0xffU << shift)) | std::to_integer<std::uint32_t>(*data++) << shift;
      state = (state & ~(0xffU << shift)) | std::uint32_t{*states++} << shift;
    } while (++offset < end && offset % word_bytes != 0);
    words_[word].lanes[lane] = value;
    marks_[word].undefined &= ~lane_bit(lane);
    if (state == byte_defined) continue;
    states_.resize(std::max(states_.size(), word + 1));
    states_[word][lane] = state;
    marks_[word].undefined |= lane_bit(lane);
    marks_[word].described |= lane_bit(lane);
  }
}

}  // namespace kata::sim
