#include "judge/proxy.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "judge/device.hpp"
#include "judge/guard.hpp"
#include "judge/own_memory.hpp"
#include "judge/runner.hpp"
#include "judge/window.hpp"

namespace kata::judge {
namespace {

constexpr std::size_t kept_alignment = 256;

bool is_common(std::uint64_t address) {
  return address == 0 || window::contains(address) || device::owns(address);
}

std::uint64_t end_of(const wire::Range& range) { return range.address + range.bytes; }

}  // namespace

AnswerCall::~AnswerCall() {
  for (const Loan& loan : loans_)
    if (loan.pages != nullptr) window::release(loan.pages);
}

std::uint64_t AnswerCall::word_at(std::size_t place) const {
  std::uint64_t word = 0;
  std::memcpy(&word, &arguments_.bytes[place], sizeof word);
  return word;
}

void AnswerCall::add_pointer(std::size_t place, std::size_t least, bool writable) {
  const std::uint64_t address = word_at(place);
  if (is_common(address)) return;
  if (const auto buffer = own_buffer_at(address, least)) return lend({*buffer, writable, {place}});
  if (least > 0) lend({{address, least}, writable, {place}});
}

void AnswerCall::add_text(std::size_t place) {
  const std::uint64_t address = word_at(place);
  if (is_common(address)) return;
  add_pointer(place, std::strlen(reinterpret_cast<const char*>(address)) + 1, false);
}

void AnswerCall::add_handle(std::size_t place, const char* type) const {
  lend_handle(word_at(place), type);
}

/// A struct's members have no types here, so a word is taken for what it looks like.
void AnswerCall::add_member(std::size_t place) {
  const std::uint64_t word = word_at(place);
  if (is_common(word)) return;
  if (const auto buffer = own_buffer_at(word, 1)) return lend({*buffer, true, {place}});
  add_handle(place, "");
}

/// Pointers that overlap must do so for the answer too.
void AnswerCall::lend(Loan loan) {
  for (auto other = loans_.begin(); other != loans_.end();) {
    if (other->range.address >= end_of(loan.range) || loan.range.address >= end_of(other->range)) {
      ++other;
      continue;
    }
    const std::uint64_t first = std::min(loan.range.address, other->range.address);
    loan.range = {first, std::max(end_of(loan.range), end_of(other->range)) - first};
    loan.writable |= other->writable;
    loan.places.insert(loan.places.end(), other->places.begin(), other->places.end());
    other = loans_.erase(other);
  }
  loans_.push_back(std::move(loan));
}

wire::Message AnswerCall::make() {
  const auto copy_of = [](const Loan& loan) {
    return loan.pages + loan.range.address % kept_alignment;
  };
  for (Loan& loan : loans_) {
    const auto [first, bytes] = loan.range;
    loan.pages = window::allocate(first % kept_alignment + bytes);
    std::memcpy(copy_of(loan), reinterpret_cast<const void*>(first), bytes);
    for (const std::size_t place : loan.places) {
      const std::byte* const moved = copy_of(loan) + (word_at(place) - first);
      std::memcpy(&arguments_.bytes[place], static_cast<const void*>(&moved), sizeof moved);
    }
  }
  wire::Message results = call_runner(arguments_);
  for (const Loan& loan : loans_) {
    void* const original = reinterpret_cast<void*>(loan.range.address);
    // A struct's pointer may be to constants, which cannot be written even with what they hold.
    if (loan.writable && std::memcmp(original, copy_of(loan), loan.range.bytes) != 0)
      std::memcpy(original, copy_of(loan), loan.range.bytes);
  }
  return results;
}

const char* AnswerCall::keep(std::string text) {
  static std::deque<std::string> texts;
  return texts.emplace_back(std::move(text)).c_str();
}

}  // namespace kata::judge
