/// @file
/// Everything that a lesson's `check.cpp` needs. docs/instructors/writing-a-lesson.md is the guide.
///
/// A check is a list of doctest cases, smallest first. Each runs, counts or times a kata::Problem,
/// which makes the arrays, calls the student's function and says what it expects. The first
/// case that fails is the last to run. In a lesson of several parts, each part is a `TEST_SUITE`,
/// and stops and is scored on its own.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>

#include "check/array.hpp"
#include "check/benchmark.hpp"
#include "check/budget.hpp"
#include "check/expect.hpp"
#include "check/picture.hpp"
#include "check/problem.hpp"
#include "check/run.hpp"

namespace kata {

/// Says when a case runs: `TEST_CASE("name" * kata::budget)`. Without one, on both backends.
struct Stage {
  const char* name;

  template <class TestCase>
  void fill(TestCase& test) const {
    test.m_description = name;
  }
};

inline constexpr Stage on_simulator{"simulator"};  ///< Needs a simulated second device, say.
inline constexpr Stage on_gpu{"gpu"};              ///< Too large for the simulator.
inline constexpr Stage budget{"budget"};           ///< Calls kata::count. Simulator only.
inline constexpr Stage estimated{"estimate"};      ///< Counts for kata::estimate alone, unshown.
inline constexpr Stage benchmark{"benchmark"};     ///< Calls kata::measure. GPU only.
/// The same, for work beyond the lesson's task. Grading leaves it out.
inline constexpr Stage ungraded_benchmark{"ungraded benchmark"};

}  // namespace kata
