// The two sparse maps of a region's bytes, against a plain vector, on seeded random histories.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "simulator/machine/byte_states.hpp"
#include "simulator/observers/byte_set.hpp"

namespace kata::sim {
namespace {

struct Range {
  std::size_t first = 0, count = 0;
  [[nodiscard]] std::size_t end() const { return first + count; }
};

/// Mostly short, and now and then across several pages.
Range random_range(std::mt19937& random, std::size_t size) {
  const std::size_t first = random() % size, longest = random() % 4 == 0 ? size : 16;
  return {first, 1 + random() % std::min(longest, size - first)};
}

template <class Element, class Test>
std::optional<std::size_t> first_where(const std::vector<Element>& all, Range range, Test test) {
  for (std::size_t i = range.first; i < range.end(); ++i)
    if (test(all[i])) return i;
  return std::nullopt;
}

TEST_CASE("byte states hold what was written to them") {
  std::mt19937 random(1);
  const auto is_undefined = [](ByteState state) { return state != byte_defined; };
  for (int history = 0; history < 60; ++history) {
    const std::size_t size = 1 + random() % 5000;
    ByteStates states(size);
    std::vector<ByteState> expected(size, byte_never_written), read(size);
    for (int step = 0; step < 40; ++step) {
      const Range range = random_range(random, size);
      ByteState* part = &expected[range.first];
      const auto state = static_cast<ByteState>(random() % 3);
      if (step % 3 == 0) {
        REQUIRE(states.define(range.first, range.count) ==
                first_where(expected, range, is_undefined).has_value());
        std::fill_n(part, range.count, byte_defined);
      } else if (step % 3 == 1) {
        states.fill(range.first, range.count, state);
        std::fill_n(part, range.count, state);
      } else {
        std::generate_n(part, range.count, [&] { return random() % 8 == 0 ? state : 0; });
        states.write(range.first, range.count, part);
      }
      const Range asked = random_range(random, size);
      const auto first = first_where(expected, asked, is_undefined);
      REQUIRE(states.first_undefined(asked.first, asked.count) == first);
      REQUIRE(states.are_defined(asked.first, asked.count) == !first);
      REQUIRE(states.all_defined() == std::ranges::none_of(expected, is_undefined));
    }
    const std::size_t shift = random() % 2000;
    ByteStates copy(shift + size);
    copy.copy(shift, size, states, 0);
    copy.read(shift, size, read.data());
    REQUIRE(read == expected);
  }
}

TEST_CASE("a byte set holds what was added to it") {
  std::mt19937 random(2);
  for (int history = 0; history < 40; ++history) {
    const std::size_t grain = std::size_t{1} << random() % 4, elements = 1 + random() % 20'000;
    ByteSet set(elements * grain, grain);
    std::vector<char> expected(elements);
    for (int step = 0; step < 6; ++step) {
      const Range range = random_range(random, elements), asked = random_range(random, elements);
      set.add(range.first * grain, range.count * grain);
      std::fill_n(&expected[range.first], range.count, 1);
      const auto first = first_where(expected, asked, [](char held) { return held != 0; });
      REQUIRE(set.first_in(asked.first * grain, asked.end() * grain).value_or(SIZE_MAX) ==
              (first ? *first * grain : SIZE_MAX));
    }
    std::vector<char> listed(elements);
    ByteSet(set).for_runs([&](std::uint64_t first, std::uint64_t end) {
      std::fill_n(&listed[first / grain], (end - first) / grain, 1);
      return true;
    });
    REQUIRE(listed == expected);
  }
}

}  // namespace
}  // namespace kata::sim
