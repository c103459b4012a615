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
  return kata::input<float>("x", {n}, [&](int i) { return terms[i]; });
}

void expect_accurate(const Terms& x, const kata::Array<float>& result) {
  const auto exact_sum = [&] {
    long double sum = 0;  // Wider than the answers that it judges.
    for (int i = 0; i < x.rows(); ++i) sum += x.at(i);
    return static_cast<double>(sum);
  };
  double magnitude = 0;
  for (int i = 0; i < x.rows(); ++i) magnitude += std::abs(x.at(i));
  const double exact = exact_sum(), limit = 0x1p-23 * std::abs(exact) + 0x1p-40 * magnitude;

  // Elsewhere an error far over the limit is called a bug. Here it may be plain rounding.
  const double error = std::abs(result.got(0) - exact);
  if (error > limit && error <= kata::rounding_limit(0x1p-24, exact, magnitude, x.rows())) {
    std::ostringstream complaint;
    complaint << "`result` lost digits to rounding: expected " << std::setprecision(9) << exact
              << ", got " << result.got(0) << std::setprecision(2) << ", with a limit of " << limit;
    kata::expect_that(false, complaint.str());
  }
  kata::expect_close(result, [&] { return kata::Expected{exact_sum(), limit}; });
}

/// The large terms of `cancelling`. With the second, the sum lies near the last digits of a double,
/// so that their rounding shows in the float.
constexpr double large = 1e5, huge = 1e13;

const auto check_sum = [](int n, double cancelled = 0) {
  const Terms x = cancelled > 0 ? cancelling(n, cancelled) : kata::random_input<float>("x", {n});
  auto result = kata::poisoned_output<float>("result", {1});
  const kata::Call call = [&] { accurate_sum(x.data(), result.data(), n); };
  if (cancelled == huge)
    kata::expect_repeatable(result, "", call);
  else
    kata::run(call);
  expect_accurate(x, result);
};

kata::Work work(int n) { return {.flops = 1.0 * n, .bytes = 1.0 * n * sizeof(float)}; }

const kata::Problem sums{{{"n", 1, 1 << 30}}, check_sum, work};

}  // namespace

TEST_CASE("a few terms") { sums.each({1, 2}, large); }

TEST_CASE("large terms that cancel") { sums.each({33, 255, 256, 257, 1025, 5000}, large); }

TEST_CASE("small integers") { sums.exactly(3001); }

TEST_CASE("the same bits every time") { sums.each({6007, 10'007, 16'001}, huge); }

TEST_CASE("millions of terms" * kata::on_gpu) {
  sums(4'000'037, large);
  sums(4'000'037, huge);
}

TEST_CASE("staying parallel" * kata::budget) {
  const int n = 1 << 16;
  const kata::Usage used = sums.count(n, large);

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

TEST_CASE("the whole contract") { sums.check_contract(); }

TEST_CASE("accurate-sum" * kata::benchmark) { sums.measure(1 << 27); }
