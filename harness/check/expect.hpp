/// @file
/// Comparing outputs with an FP64 oracle. A failed expectation is a `wrong-result` finding, and
/// ends the check.
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "check/array.hpp"
#include "check/run.hpp"

namespace kata {

/// An element passes if |got - value| <= limit, which NaN never does.
struct Expected {
  enum class Rule { within_limit, untouched, anything };

  Expected(double value, double limit = 0) : value(value), limit(limit) {}
  explicit Expected(Rule rule) : rule(rule) {}

  double value = 0, limit = 0;
  Rule rule = Rule::within_limit;
};

/// For elements outside the task, such as a lower triangle.
inline const Expected untouched{Expected::Rule::untouched};
inline const Expected anything{Expected::Rule::anything};

/// How far rounding can move a sum of `terms` values, in any order: u (32 G + 3 sqrt(n) |sum|),
/// where u is the unit roundoff and G, `magnitude`, is the sum of the terms' absolute values.
double rounding_limit(double roundoff, double sum, double magnitude, double terms);

/// Adds up an oracle's terms, and derives the limit for the same sum computed in T.
template <class T>
class Sum {
 public:
  void add(double term) {
    sum_ += term;
    magnitude_ += term < 0 ? -term : term;
    ++terms_;
  }
  double value() const { return sum_; }
  double limit() const {
    return rounding_limit(std::numeric_limits<T>::epsilon() / 2, sum_, magnitude_, terms_);
  }
  operator Expected() const { return {value(), limit()}; }

 private:
  double sum_ = 0, magnitude_ = 0;
  long terms_ = 0;
};

/// Returns a double, a Sum or an Expected. Where several answers are right, as with near ties,
/// it looks at `out.got(row, col)` and returns that if it is one of them.
using Oracle = std::function<Expected(int row, int col)>;

/// An Oracle, or such a function of one index for each of the array's sides; of none, for a scalar.
class AnyOracle {
 public:
  template <class Function>
  AnyOracle(Function function)
      : for_array([function](const Extents& extents) {
          return detail::by_row_and_col<Expected>(extents, function);
        }) {}

  std::function<Oracle(const Extents&)> for_array;
};

/// For large outputs: ask the oracle about the corners, this many random elements, and any that
/// is unwritten or not finite. Zero asks about all, or in a kata::Problem about as many as its work
/// makes cheap.
struct Sampled {
  int elements = 0;
};

void expect_close(const Buffer& out, const AnyOracle& oracle, Sampled sampled = {});

/// Ignores the oracle's limits, so that one oracle serves the small-integer case too.
void expect_equal(const Buffer& out, const AnyOracle& oracle, Sampled sampled = {});

/// For what no oracle can say. `complaint` is the finding's message.
void expect_that(bool holds, const std::string& complaint);

/// Runs `call` under three seeded schedules of blocks and warps (on a GPU, simply three times)
/// and expects the same bits in `out`, which keeps them for a further expectation.
void expect_repeatable(const Buffer& out, const std::string& label, const Call& call);

}  // namespace kata
