#include "check/check.hpp"

#include <algorithm>
#include <cmath>

#include "exercise.hpp"

namespace {

/// Takes its inputs from the case, which may want a picture or small integers.
struct Problem {
  const kata::Array<float> image, filter;
  int width = image.cols(), height = image.rows();
  kata::Array<float> scratch = kata::poisoned_output<float>("scratch", {height, width});
  kata::Array<float> out = kata::poisoned_output<float>("out", {height, width});

  std::string label() const { return kata::sizes({{"width", width}, {"height", height}}); }

  double pixels() const { return 1.0 * width * height; }

  kata::Call call() {
    return [this] { blur(image.data(), scratch.data(), out.data(), width, height, filter.data()); };
  }

  /// Sums the whole square around a pixel, so it shares no step with a separable answer.
  kata::Oracle oracle() const {
    return [this](int y, int x) {
      kata::Sum<float> sum;
      for (int v = std::max(y - radius, 0); v <= std::min(y + radius, height - 1); ++v)
        for (int u = std::max(x - radius, 0); u <= std::min(x + radius, width - 1); ++u)
          sum.add(filter.at(v - y + radius) * filter.at(u - x + radius) * image.at(v, u));
      return sum;
    };
  }
};

/// A random filter is lopsided, which exposes one that is applied back to front.
Problem random_problem(int width, int height, kata::Values values = kata::signed_values) {
  return {kata::random_input<float>("image", {height, width}, values),
          kata::random_input<float>("filter", {taps}, values, kata::on_host)};
}

void check_size(int width, int height, kata::Sampled sampled = {}) {
  Problem problem = random_problem(width, height);
  kata::run(problem.label(), problem.call());
  kata::expect_close(problem.out, problem.oracle(), sampled);
}

/// A disc on a chequerboard.
double test_card(int y, int x) {
  return std::hypot(x - 48, y - 32) < 20 ? 1 : (x / 16 + y / 16) % 2 * 0.5;
}

double gaussian(int t, int) {
  const double sigma = 2.5, z = (t - radius) / sigma;
  return std::exp(-z * z / 2) / (sigma * std::sqrt(2 * M_PI));
}

constexpr int benchmark_side = 8192;

kata::Work work(double pixels) {
  return {.flops = 4 * taps * pixels, .bytes = 2 * pixels * sizeof(float)};
}

}  // namespace

TEST_CASE("smaller than the filter") {
  check_size(1, 1);
  check_size(5, 1);
  check_size(1, 5);
  check_size(7, 3);
}

TEST_CASE("around a tile") {
  check_size(31, 17);
  check_size(32, 32);
  check_size(33, 33);
}

TEST_CASE("several blocks") {
  check_size(261, 10);
  check_size(10, 131);
}

TEST_CASE("small integers") {
  Problem problem = random_problem(70, 45, kata::small_integers);
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.out, problem.oracle());
}

TEST_CASE("a test card") {
  const kata::Shape shape{64, 96};
  Problem problem{kata::input<float>("image", shape, test_card),
                  kata::input<float>("filter", {taps}, gaussian, kata::on_host)};
  kata::run(problem.label(), problem.call());
  kata::show_image("The test card", shape, test_card);
  kata::show_image("Your blur", shape, [&](int y, int x) { return problem.out.got(y, x); });
  kata::expect_close(problem.out, problem.oracle());
}

TEST_CASE("large images" * kata::on_gpu) {
  check_size(1921, 1079, {20'000});
  check_size(32'768, 9, {20'000});
  check_size(9, 32'768, {20'000});
}

TEST_CASE("loads" * kata::budget) {
  Problem problem = random_problem(256, 96);
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.out, problem.oracle(), {2000});
  kata::expect_kernel_flops(used, 3 * taps * problem.pixels());  // Less the taps off the edges.
  kata::estimate("convolution", used, work(problem.pixels()),
                 work(benchmark_side * benchmark_side));

  // A tile t long loads (t + 16) / t: 1.5 at 32, 2 at 16, 3 at 8. One pass with no tile loads
  // 17, so the average of the two is then about 9.
  kata::expect_within({
      .what = "floats loaded from global memory per pixel and pass",
      .measured =
          used.total(&kata::Counts::global_load_bytes) / (2 * problem.pixels() * sizeof(float)),
      .at_most = 3.5,
      .help =
          "Stage each tile and its halo in shared memory, and keep the filter in constant memory.",
      .attempt = 12,
  });
}

TEST_CASE("convolution" * kata::benchmark) {
  Problem problem = random_problem(benchmark_side, benchmark_side);
  kata::measure({.flops = work(problem.pixels()).flops,
                 .bytes = work(problem.pixels()).bytes,
                 .bar_ms = 0.20,
                 .goal_ms = 0.18},
                problem.call());
  kata::expect_close(problem.out, problem.oracle(), {20'000});
}
