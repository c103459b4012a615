#include "check/check.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

#include "exercise.hpp"

namespace {

using Terms = kata::Array<float>;

/// A third are large, a third their negatives, and the rest, which make up the sum, are below 1.
Terms cancelling(int n, double large) {
  std::vector<float> terms(n);
  for (int i = 0; i < n; ++i) {
    const bool paired = i < n / 3 * 2;
    terms[i] = paired && i % 2 == 1 ? -terms[i - 1] : kata::uniform() * (paired ? large : 1);
  }
  for (int i = 1; i < n; ++i) std::swap(terms[i], terms[static_cast<int>(kata::uniform(0, i + 1))]);
  return kata::input<float>("x", {n}, [&](int i, int) { return terms[i]; });
}

struct Problem {
  const Terms x;
  kata::Array<float> result = kata::poisoned_output<float>("result", {1});

  std::string label() const { return kata::sizes({{"n", x.rows()}}); }

  kata::Call call() {
    return [this] { accurate_sum(x.data(), result.data(), x.rows()); };
  }

  void verify() const {
    long double sum = 0;  // Wider than the answers that it judges.
    double magnitude = 0;
    for (int i = 0; i < x.rows(); ++i) {
      sum += x.at(i);
      magnitude += std::abs(x.at(i));
    }
    const double exact = sum, limit = 0x1p-23 * std::abs(exact) + 0x1p-40 * magnitude;

    // Elsewhere an error far over the limit is called a bug. Here it may be plain rounding.
    const double error = std::abs(result.got(0) - exact);
    if (error > limit && error <= kata::rounding_limit(0x1p-24, exact, magnitude, x.rows())) {
      std::ostringstream complaint;
      complaint << "`result` lost digits to rounding: expected " << std::setprecision(9) << exact
                << ", got " << result.got(0) << std::setprecision(2) << ", with a limit of "
                << limit;
      kata::expect_that(false, complaint.str());
    }
    kata::expect_close(result, [&](int, int) { return kata::Expected{exact, limit}; });
  }
};

void check_cancelling(std::initializer_list<int> lengths) {
  for (const int n : lengths) {
    Problem problem{cancelling(n, 1e5)};
    kata::run(problem.label(), problem.call());
    problem.verify();
  }
}

/// The sum lies near the last digits of a double, so that their rounding shows in the float.
void check_repeatable(int n) {
  Problem problem{cancelling(n, 1e13)};
  kata::expect_repeatable(problem.result, problem.label(), problem.call());
  problem.verify();
}

}  // namespace

TEST_CASE("a few terms") { check_cancelling({1, 2}); }

TEST_CASE("large terms that cancel") { check_cancelling({33, 255, 256, 257, 1025, 5000}); }

TEST_CASE("small integers") {
  Problem problem{kata::random_input<float>("x", {3001}, kata::small_integers)};
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.result, [&](int, int) {
    kata::Sum<float> sum;
    for (int i = 0; i < problem.x.rows(); ++i) sum.add(problem.x.at(i));
    return sum;
  });
}

TEST_CASE("the same bits every time") {
  for (const int n : {6007, 10'007, 16'001}) check_repeatable(n);
}

TEST_CASE("millions of terms" * kata::on_gpu) {
  check_cancelling({4'000'037});
  check_repeatable(4'000'037);
}

TEST_CASE("staying parallel" * kata::budget) {
  const int n = 1 << 16;
  Problem problem{cancelling(n, 1e5)};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.verify();

  kata::expect_within({
      .what = "blocks launched",
      .measured = used.blocks(),
      .at_least = 4,
      .help = "One block is repeatable, but leaves the GPU idle. Give each block its own slot.",
      .attempt = 0,
  });
  kata::expect_within({
      .what = "floats loaded by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / sizeof(float),
      .at_most = n / 6,
      .help = "A fixed order need not be a serial one: a tree is a fixed order too.",
  });
}

TEST_CASE("accurate-sum" * kata::benchmark) {
  const int n = 1 << 27;
  Problem problem{kata::random_input<float>("x", {n})};
  kata::measure({.flops = 1.0 * n, .bytes = 1.0 * n * sizeof(float)}, problem.call());
  problem.verify();
}
