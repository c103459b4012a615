#include "simulator/machine/byte_states.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace kata::sim {
namespace {

std::uint32_t count_undefined(const ByteState* states, std::size_t count) {
  std::uint32_t undefined = 0;
  std::size_t done = 0;
  for (std::uint64_t eight = 0; done + sizeof eight <= count; done += sizeof eight) {
    constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    std::memcpy(&eight, states + done, sizeof eight);
    undefined += std::popcount((((eight & low_bits) + low_bits) | eight) & ~low_bits);
  }
  for (; done < count; ++done) undefined += states[done] != byte_defined;
  return undefined;
}

}  // namespace

ByteStates::Page ByteStates::defined_page;

ByteStates::ByteStates(std::size_t size)
    : size_(size), pages_((size + page_bytes - 1) / page_bytes) {}

ByteStates::~ByteStates() {
  for (std::size_t page = 0; open_pages_ > 0; ++page)
    if (pages_[page] != nullptr) replace(page, nullptr);
}

template <class Visit>
void ByteStates::for_parts(std::size_t offset, std::size_t bytes, Visit visit) {
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t first = (offset + done) % page_bytes;
    const std::size_t count = std::min(page_bytes - first, bytes - done);
    visit((offset + done) / page_bytes, first, count, done);
    done += count;
  }
}

std::size_t ByteStates::length_of(std::size_t page) const {
  return std::min(page_bytes, size_ - page * page_bytes);
}

void ByteStates::replace(std::size_t page, Page* with) {
  Page*& old = pages_[page];
  if (old == with) return;
  if (old == &defined_page) {
    --defined_pages_;
  } else if (old != nullptr) {
    --open_pages_;
    delete old;
  }
  if (with != nullptr) ++(with == &defined_page ? defined_pages_ : open_pages_);
  old = with;
}

ByteStates::Page& ByteStates::open(std::size_t page) {
  if (pages_[page] != nullptr && pages_[page] != &defined_page) return *pages_[page];
  auto* own = new Page;
  if (pages_[page] == nullptr) {
    own->undefined = length_of(page);
    own->states.fill(byte_never_written);
  }
  replace(page, own);
  return *own;
}

std::optional<std::size_t> ByteStates::first_undefined(std::size_t offset,
                                                       std::size_t bytes) const {
  std::optional<std::size_t> found;
  for_parts(offset, bytes, [&](auto page, auto first, auto count, auto done) {
    if (found || pages_[page] == &defined_page) return;
    std::size_t skipped = 0;
    if (pages_[page] != nullptr) {
      const ByteState* states = &pages_[page]->states[first];
      if (std::memcmp(states, defined_page.states.data(), count) == 0) return;
      while (states[skipped] == byte_defined) ++skipped;
    }
    found = offset + done + skipped;
  });
  return found;
}

std::optional<ByteState> ByteStates::first_run(std::size_t offset, std::size_t bytes,
                                               std::size_t length) const {
  std::optional<ByteState> found;
  for_parts(offset, bytes, [&](auto page, auto first, auto count, auto /*done*/) {
    if (found || pages_[page] == nullptr || pages_[page] == &defined_page) return;
    const ByteState* states = &pages_[page]->states[first];
    for (std::size_t byte = 0, run = 0; byte < count && !found; ++byte) {
      run = run > 0 && states[byte] == states[byte - 1] ? run + 1 : 1;
      if (run == length && states[byte] > byte_never_written) found = states[byte];
    }
  });
  return found;
}

void ByteStates::read(std::size_t offset, std::size_t bytes, ByteState* states) const {
  for_parts(offset, bytes, [&](auto page, auto first, auto count, auto done) {
    if (pages_[page] == nullptr)
      std::memset(states + done, byte_never_written, count);
    else
      std::memcpy(states + done, &pages_[page]->states[first], count);
  });
}

void ByteStates::write(std::size_t offset, std::size_t bytes, const ByteState* states) {
  for_parts(offset, bytes, [&](auto page, auto first, auto count, auto done) {
    Page& own = open(page);
    own.undefined += count_undefined(states + done, count);
    own.undefined -= count_undefined(&own.states[first], count);
    std::memmove(&own.states[first], states + done, count);
    if (own.undefined == 0) replace(page, &defined_page);
  });
}

void ByteStates::fill(std::size_t offset, std::size_t bytes, ByteState state) {
  Page* const uniform = state == byte_defined ? &defined_page : nullptr;
  const bool has_uniform_page = state <= byte_never_written;
  for_parts(offset, bytes, [&](auto page, auto first, auto count, auto /*done*/) {
    if (has_uniform_page && (pages_[page] == uniform || count == length_of(page)))
      return replace(page, uniform);
    Page& own = open(page);
    own.undefined += state == byte_defined ? 0 : count;
    own.undefined -= count_undefined(&own.states[first], count);
    std::memset(&own.states[first], state, count);
    if (own.undefined == 0) replace(page, &defined_page);
  });
}

bool ByteStates::define(std::size_t offset, std::size_t bytes) {
  const std::size_t page = offset / page_bytes, first = offset % page_bytes;
  if (first + bytes > page_bytes) {
    const bool changed = define(offset, page_bytes - first);
    return define(offset + page_bytes - first, first + bytes - page_bytes) || changed;
  }
  if (pages_[page] == &defined_page) return false;
  Page& own = pages_[page] ? *pages_[page] : open(page);
  // Scattered stores come here a word at a time, and a constant size spares them two loops.
  const auto clear = [&](std::size_t size) {
    const std::uint32_t undefined = count_undefined(&own.states[first], size);
    std::memset(&own.states[first], byte_defined, size);
    return undefined;
  };
  const std::uint32_t cleared = bytes == 4     ? clear(4)
                                : bytes == 64  ? clear(64)
                                : bytes == 128 ? clear(128)
                                               : clear(bytes);
  if ((own.undefined -= cleared) == 0) replace(page, &defined_page);
  return cleared > 0;
}

void ByteStates::copy(std::size_t offset, std::size_t bytes, const ByteStates& from,
                      std::size_t from_offset) {
  for_parts(from_offset, bytes, [&](auto page, auto first, auto count, auto done) {
    const Page* source = from.pages_[page];
    if (source == nullptr || source == &defined_page)
      return fill(offset + done, count, source == nullptr ? byte_never_written : byte_defined);
    const auto states = source->states;
    write(offset + done, count, &states[first]);
  });
}

}  // namespace kata::sim
