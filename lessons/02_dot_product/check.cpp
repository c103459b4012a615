#include "check/check.hpp"

#include <algorithm>
#include <cmath>

#include "exercise.hpp"

KATA_BASELINE void cublas_dot(cublasContext* handle, const float* a, const float* b, float* result,
                              int n);

namespace {

struct Problem {
  int n;
  kata::Values values = kata::signed_values;
  const kata::Array<float> a = kata::random_input<float>("a", {n}, values);
  const kata::Array<float> b = kata::random_input<float>("b", {n}, values);
  kata::Array<float> result = kata::poisoned_output<float>("result", {1});

  std::string label() const { return kata::sizes({{"n", n}}); }

  kata::Call call() {
    return [this] { dot(a.data(), b.data(), result.data(), n); };
  }

  kata::Oracle oracle() const {
    return [this](int, int) {
      kata::Sum<float> sum;
      for (int i = 0; i < n; ++i) sum.add(a.at(i) * b.at(i));
      return sum;
    };
  }
};

void check_lengths(std::initializer_list<int> lengths) {
  for (const int n : lengths) {
    Problem problem{n};
    kata::run(problem.label(), problem.call());
    kata::expect_close(problem.result, problem.oracle());
  }
}

/// Among many terms, one that is dropped hides in the rounding limit. Here it cannot.
void check_exactly(int n) {
  Problem problem{n, {.low = 1, .high = 2, .whole = true}};
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.result, problem.oracle());
}

constexpr int benchmark_length = 1 << 27;

kata::Work work(int n) { return {.flops = 2.0 * n, .bytes = 2.0 * n * sizeof(float)}; }

kata::Counted count_length(int n) {
  Problem problem{n};
  return {kata::count(problem.label(), problem.call()), work(n)};
}

double volume(const auto& sides) { return 1.0 * sides[0] * sides[1] * sides[2]; }

double warps_launched(const kata::Usage& used) {
  double warps = 0;
  for (const auto& launch : used.activity.launches)
    warps += volume(launch.counts.grid) * std::ceil(volume(launch.counts.block) / 32);
  return warps;
}

kata::Figure largest_grid(const kata::Usage& used) {
  kata::Figure most{0, used.blocks().worst};
  for (const auto& launch : used.activity.launches)
    most.value = std::max(most.value, volume(launch.counts.grid));
  return most;
}

}  // namespace

TEST_CASE("a few terms") { check_lengths({1, 2, 3, 4, 7, 8}); }

TEST_CASE("around a warp") { check_lengths({31, 32, 33}); }

TEST_CASE("around a block") { check_lengths({255, 256, 257, 1023, 1024, 1025}); }

TEST_CASE("many blocks") { check_lengths({5000}); }

TEST_CASE("small integers") { check_exactly(20'011); }

TEST_CASE("millions of terms" * kata::on_gpu) { check_exactly(4'000'037); }

TEST_CASE("long vectors" * kata::estimated) {
  // Long enough to reach the cap that many answers put on their grid.
  const kata::Counted smaller = count_length(1 << 19);
  kata::estimate("dot", smaller, count_length(1 << 20), work(benchmark_length));
}

TEST_CASE("sharing the work" * kata::budget) {
  Problem problem{1 << 16};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.result, problem.oracle());
  kata::expect_kernel_flops(used, problem.n);

  // A grid that is sized for the card, not for n, may still spend an atomic on each of its warps.
  kata::expect_within({
      .what = "global atomics",
      .measured = used.total(&kata::Counts::global_atomics),
      .at_most = std::clamp(warps_launched(used), problem.n / 8.0, problem.n / 2.0),
      .help = "Atomics on one address take turns. Add up within the block first.",
  });
  kata::expect_within({
      .what = "floats loaded by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / sizeof(float),
      .at_most = problem.n / 16,
      .help = "One thread is doing much of the adding while the others wait. Share it out.",
  });
  kata::expect_within({
      .what = "blocks in the largest launch",
      .measured = largest_grid(used),
      .at_least = 2,
      .help = "A block runs on one multiprocessor, and a GPU has dozens. Launch more blocks.",
      .attempt = 0,
  });
}

TEST_CASE("dot" * kata::benchmark) {
  Problem problem{benchmark_length};
  const auto with_cublas = [&] {
    cublas_dot(kata::cublas_handle(), problem.a.data(), problem.b.data(), problem.result.data(),
               problem.n);
  };
  kata::measure({.flops = work(problem.n).flops,
                 .bytes = work(problem.n).bytes,
                 .baseline = {"cublasSdot", with_cublas},
                 .bar = 1.00,
                 .goal = 1.06},
                problem.call());
  kata::expect_close(problem.result, problem.oracle());
}
