#include "check/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "exercise.hpp"

KATA_BASELINE void reloading_assign(const float* points, const float* centres, const int* previous,
                                    int* labels, int* changed, int n, int k, int dims);

namespace {

/// One round of assignment.
struct Problem {
  const kata::Array<float> points, centres;
  const kata::Array<int> previous;
  int n = points.cols(), k = centres.rows(), dims = points.rows();
  kata::Array<int> labels = kata::poisoned_output<int>("labels", {n});
  kata::Array<int> changed = kata::poisoned_output<int>("changed", {1});

  std::string label() const { return kata::sizes({{"n", n}, {"k", k}, {"dims", dims}}); }

  double coordinates() const { return 1.0 * n * dims; }

  kata::Call call(decltype(&assign) function = assign) {
    return [this, function] {
      function(points.data(), centres.data(), previous.data(), labels.data(), changed.data(), n, k,
               dims);
    };
  }

  /// The student's label for point i if that is as good as any, and otherwise the nearest centre.
  double acceptable_label(int i) const {
    std::vector<double> squared(k);
    for (int d = 0; d < dims; ++d) {
      const double coordinate = points.at(d, i);
      for (int c = 0; c < k; ++c) squared[c] += std::pow(coordinate - centres.at(c, d), 2);
    }
    // The expanded form, measured from anywhere among the centres, handles terms of up to four
    // times the farthest squared distance. Two such sums are compared, of dims + 4 roundings each.
    const auto [least, most] = std::ranges::minmax_element(squared);
    const double slack = 8 * (dims + 4) * (std::numeric_limits<float>::epsilon() / 2) * *most;
    const double got = labels.got(i);
    const bool as_good = got >= 0 && got < k && squared[static_cast<int>(got)] <= *least + slack;
    return as_good ? got : least - squared.begin();
  }

  void expect_right(kata::Sampled sampled = {}) const {
    kata::expect_equal(
        labels, [this](int i, int) { return acceptable_label(i); }, sampled);
    double differing = 0;
    for (int i = 0; i < n; ++i) differing += labels.got(i) != previous.at(i);
    kata::expect_equal(changed, [&](int, int) { return differing; });
  }

  void check(kata::Sampled sampled = {}) {
    kata::run(label(), call());
    expect_right(sampled);
  }
};

Problem random_problem(int n, int k, int dims, kata::Values values = kata::signed_values) {
  return {kata::random_input<float>("points", {dims, n}, values),
          kata::random_input<float>("centres", {k, dims}, values),
          kata::random_input<int>("previous", {n}, {.low = 0, .high = k - 1.0})};
}

using Points = std::vector<kata::LabelledPoint>;

/// Round clusters on a circle, all still unlabelled.
Points clusters(int n, int k) {
  Points points(n);
  for (int i = 0; i < n; ++i) {
    const double around = 2 * M_PI * (i % k) / k;
    const double angle = kata::uniform(0, 2 * M_PI), distance = kata::uniform(0, 0.5);
    points[i] = {std::cos(around) + distance * std::cos(angle),
                 std::sin(around) + distance * std::sin(angle), -1};
  }
  return points;
}

Problem planar_problem(const Points& points, const Points& centres) {
  const int n = points.size(), k = centres.size();
  return {kata::input<float>("points", {2, n},
                             [&](int d, int i) { return d ? points[i].y : points[i].x; }),
          kata::input<float>("centres", {k, 2},
                             [&](int c, int d) { return d ? centres[c].y : centres[c].x; }),
          kata::input<int>("previous", {n}, [&](int i, int) { return points[i].label; })};
}

/// The other half of k-means. A centre with no points stays where it is.
void move_to_means(Points& centres, const Points& points) {
  for (kata::LabelledPoint& centre : centres) {
    double x = 0, y = 0, members = 0;
    for (const kata::LabelledPoint& point : points) {
      if (point.label != centre.label) continue;
      x += point.x;
      y += point.y;
      ++members;
    }
    if (members > 0) centre = {x / members, y / members, centre.label};
  }
}

struct Size {
  int n, k, dims;

  kata::Work work() const {
    return {.flops = 2.0 * n * k * dims,
            .bytes = 1.0 * n * (dims * sizeof(float) + 2 * sizeof(int))};
  }
};

constexpr Size small{1 << 20, 32, 8}, large{1 << 22, 256, 32};

/// From fewer points, with the same centres and dimensions.
void estimate(const char* name, Size full, int points) {
  const Size counted{points, full.k, full.dims};
  Problem problem = random_problem(counted.n, counted.k, counted.dims);
  kata::estimate(name, kata::count(problem.label(), problem.call()), counted.work(), full.work());
}

void measure(Size size, double bar_ms, double goal_ms) {
  Problem problem = random_problem(size.n, size.k, size.dims);
  kata::measure({.flops = size.work().flops,
                 .bytes = size.work().bytes,
                 .baseline = {"the stub", problem.call(reloading_assign)},
                 .bar_ms = bar_ms,
                 .goal_ms = goal_ms},
                problem.call());
  problem.expect_right({5000});
}

}  // namespace

TEST_CASE("a few points") {
  random_problem(1, 1, 1).check();
  random_problem(5, 2, 1).check();
  random_problem(7, 3, 2).check();
}

TEST_CASE("around a block") {
  random_problem(255, 7, 3).check();
  random_problem(256, 9, 8).check();
  random_problem(257, 5, 9).check();
}

TEST_CASE("the first round, when every label changes") {
  planar_problem(clusters(1100, 3), clusters(3, 3)).check();
}

TEST_CASE("many centres and dimensions") {
  random_problem(33, 17, 17).check();
  random_problem(32, max_centres, max_dims).check();
}

TEST_CASE("small integers, with ties") { random_problem(200, 12, 2, kata::small_integers).check(); }

TEST_CASE("far from the origin") {
  Problem problem = random_problem(200, 8, 4, {.low = 9999, .high = 10'001});
  kata::run(problem.label(), problem.call());
  // Labels are whole numbers, so the usual diagnosis would deny that rounding is to blame.
  for (int i = 0; i < problem.n; ++i)
    kata::expect_that(problem.labels.got(i) == problem.acceptable_label(i),
                      "`labels` is wrong near 10,000, where rounding in |c|² can swamp a distance");
  problem.expect_right();
}

TEST_CASE("to convergence") {
  // Every round is judged, so the limit only guards against near ties that flip for ever.
  constexpr int n = 300, k = 5, most_rounds = 40;
  Points points = clusters(n, k), centres(k);
  for (int c = 0; c < k; ++c) centres[c] = {points[c].x / 4 + 0.3, points[c].y / 4, c};

  for (int round = 1; round <= most_rounds; ++round) {
    Problem problem = planar_problem(points, centres);
    kata::run(kata::sizes({{"round", round}}), problem.call());
    problem.expect_right();
    if (problem.changed.got(0) == 0) break;
    for (int i = 0; i < n; ++i) points[i].label = problem.labels.got(i);
    move_to_means(centres, points);
  }
  kata::show_points("Your clusters", points, centres);
}

TEST_CASE("many points" * kata::on_gpu) {
  random_problem(1'000'003, 37, 13).check({20'000});
  random_problem(300'007, 255, 31, {.low = 9999, .high = 10'001}).check({5000});
}

TEST_CASE("the benchmarks in miniature" * kata::estimated) {
  estimate("kmeans-small", small, 4096);
  estimate("kmeans-large", large, 2048);
}

TEST_CASE("loads" * kata::budget) {
  Problem problem = random_problem(1024, 32, 8);
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.expect_right();
  kata::expect_kernel_flops(used, problem.coordinates() * problem.k);

  kata::expect_within({
      .what = "loads of each coordinate in `points`",
      .measured = used.total(&kata::Counts::global_load_bytes, "points") /
                  (problem.coordinates() * sizeof(float)),
      .at_most = 2,
      .help = "A point is the same for every centre. Load it before the loop over centres.",
  });
}

TEST_CASE("kmeans-small" * kata::benchmark) { measure(small, 0.030, 0.020); }

TEST_CASE("kmeans-large" * kata::benchmark) { measure(large, 1.50, 1.25); }
