#include "check/check.hpp"

#include <cfloat>
#include <cmath>
#include <unordered_map>

#include "exercise.hpp"

namespace {

using kata::Counts;

constexpr double roundoff = FLT_EPSILON / 2;

struct Row {
  double largest = -FLT_MAX;
  kata::Sum<float> sum;

  Row(const kata::Array<float>& x, int row) {
    for (int col = 0; col < x.cols(); ++col) largest = std::max(largest, x.at(row, col));
    for (int col = 0; col < x.cols(); ++col) sum.add(std::exp(x.at(row, col) - largest));
  }

  /// Beside the sum's error there is exp's. Its argument is rounded, and again by __expf, which
  /// costs a few roundings for each unit of distance from the maximum. Below FLT_MIN, 0 will do.
  kata::Expected probability(double value) const {
    const double distance = largest - value, exact = std::exp(-distance) / sum.value();
    return {exact, exact * (sum.limit() / sum.value() + roundoff * (32 + 8 * distance)) + FLT_MIN};
  }
};

/// An element from its column and the row's length.
using Pattern = double (*)(int col, int columns);

const auto check_softmax = [](int rows, int columns, Pattern pattern = nullptr) {
  const auto in_pattern = [&](int, int col) { return pattern(col, columns); };
  const auto x = pattern ? kata::input<float>("x", {rows, columns}, in_pattern)
                         : kata::random_input<float>("x", {rows, columns}, {-4, 4});
  auto y = kata::poisoned_output<float>("y", {rows, columns});
  kata::run([&] { softmax(x.data(), y.data(), rows, columns); });

  std::unordered_map<int, Row> known;
  kata::expect_close(y, [&](int row, int col) {
    return known.try_emplace(row, x, row).first->second.probability(x.at(row, col));
  });
};

kata::Work work(int rows, int columns) {
  return {.flops = 4.0 * rows * columns, .bytes = 2.0 * rows * columns * sizeof(float)};
}

bool fits(int rows, int columns) { return 1.0 * rows * columns <= 1 << 30; }

const kata::Problem softmaxes{
    {{"rows", 1, 1 << 30}, {"columns", 1, 1 << 18}}, check_softmax, work, fits};

void check_pattern(Pattern pattern) {
  softmaxes.each({{2, 1}, {3, 5}, {2, 100}, {2, 1500}}, pattern);
}

/// Whatever is stored anywhere but in `y` is there to be loaded again, so a copy saves nothing.
void expect_two_loads(const kata::Usage& used, const char* what) {
  kata::Figure bytes = used.total(&Counts::global_load_bytes, "x");
  bytes.value += used.total(&Counts::global_load_bytes, "y").value +
                 used.total(&Counts::global_store_bytes).value -
                 used.total(&Counts::global_store_bytes, "y").value;
  kata::expect_within({
      .what = what,
      .measured = bytes / (used.work.bytes / 2),
      .at_most = 2.25,
      .help = "Find the maximum and the sum in one pass: when the maximum rises, rescale the sum.",
  });
}

}  // namespace

TEST_CASE("short rows") { softmaxes.each({{1, 1}, {1, 2}, {3, 1}, {2, 7}}); }

TEST_CASE("around a warp") { softmaxes.each({{3, 31}, {4, 32}, {5, 33}, {37, 100}}); }

TEST_CASE("around a block") { softmaxes.each({{3, 255}, {2, 257}, {2, 1024}, {3, 1025}}); }

// Each term is then 1, and no dropped one can hide.
TEST_CASE("equal elements") {
  check_pattern([](int, int) { return 0.0; });
}

TEST_CASE("far above zero") {
  check_pattern([](int, int) { return kata::uniform(9996, 10'004); });
}

TEST_CASE("far below zero") {
  check_pattern([](int, int) { return kata::uniform(-10'004, -9996); });
}

TEST_CASE("one large element") {
  check_pattern([](int col, int) { return kata::uniform() + (col == 0 ? 300 : 0); });
  check_pattern([](int col, int n) { return kata::uniform() + (col == n * 2 / 3 ? 300 : 0); });
}

TEST_CASE("a maximum that keeps rising") {
  check_pattern([](int col, int n) { return kata::uniform() + 200.0 * col / n; });
}

TEST_CASE("the ends of the floats") {
  check_pattern([](int, int) -> double { return -FLT_MAX; });
  check_pattern([](int, int) { return kata::uniform(-FLT_MAX, -FLT_MAX / 2); });
  check_pattern([](int, int) -> double { return kata::uniform() < 0 ? -FLT_MAX : FLT_MAX; });
  check_pattern([](int col, int n) { return col < n / 2 ? -FLT_MAX : kata::uniform(); });
}

TEST_CASE("long rows") {
  softmaxes({3, 9001});
  softmaxes({1, 70'001},
            [](int col, int n) { return kata::uniform() - (col < n - 9 ? 900 : 600); });
}

TEST_CASE("large arrays" * kata::on_gpu) {
  softmaxes.each({{300'007, 3}, {301, 50'257}, {33, 1 << 18}});
}

TEST_CASE("loads" * kata::budget) {
  const kata::Usage used = softmaxes.count({32, 2048});
  expect_two_loads(used, "loads of each element");
  kata::expect_within({
      .what = "sectors moved for each sector needed",
      .measured =
          used.ratio([](const Counts& c) { return c.global_load_sectors + c.global_store_sectors; },
                     [](const Counts& c) {
                       return c.ideal_global_load_sectors + c.ideal_global_store_sectors;
                     }),
      .at_most = 1.5,
      .help = "Neighbouring lanes should take neighbouring columns of one row.",
      .attempt = kata::unlimited,
  });
  expect_two_loads(softmaxes.count({2, 1 << 16}), "loads of each element of a long row");
}

TEST_CASE("the whole contract") { softmaxes.check_contract(); }

TEST_CASE("estimated speed" * kata::estimated) {
  softmaxes.estimate("softmax", {32'768, 4096}, softmaxes.count({32, 4096}));
}

TEST_CASE("softmax" * kata::benchmark) {
  softmaxes.measure({32'768, 4096}, {.bar_ms = 0.36, .goal_ms = 0.345});
}

TEST_CASE("softmax-vocabulary" * kata::benchmark) {
  softmaxes.measure({2048, 50'257}, {.bar_ms = 0.35, .goal_ms = 0.28});
}
