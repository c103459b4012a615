#include "check/check.hpp"

#include "exercise.hpp"

namespace {

constexpr float factor = 1.7f;

struct Problem {
  int n;
  const kata::Array<float> in = kata::random_input<float>("in", {n});
  kata::Array<float> out = kata::poisoned_output<float>("out", {n});

  std::string label() const { return kata::sizes({{"n", n}}); }

  kata::Call call() {
    return [this] { scale(factor, in.data(), out.data(), n); };
  }

  kata::Oracle oracle() const {
    return [this](int row, int col) {
      kata::Sum<float> product;  // It works out the rounding limit.
      product.add(factor * in.at(row, col));
      return product;
    };
  }
};

void check_lengths(std::initializer_list<int> lengths) {
  for (const int n : lengths) {
    Problem problem{n};
    kata::run(problem.label(), problem.call());
    kata::expect_close(problem.out, problem.oracle());
  }
}

}  // namespace

TEST_CASE("a few elements") { check_lengths({1, 3}); }

TEST_CASE("around a block") { check_lengths({255, 256, 257}); }

TEST_CASE("many blocks") { check_lengths({5000}); }

TEST_CASE("coalescing" * kata::budget) {
  Problem problem{1 << 14};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.out, problem.oracle());
  kata::expect_kernel_flops(used, problem.n);
  kata::expect_within({
      .what = "sectors loaded for every 8 floats",
      .measured = used.total(&kata::Counts::global_load_sectors) / (problem.n / 8.0),
      .at_most = 1.5,
      .help = "A sector holds 8 floats. Let neighbouring threads read neighbouring elements.",
  });
}

TEST_CASE("${name}" * kata::benchmark) {
  Problem problem{1 << 26};
  kata::measure({.flops = 1.0 * problem.n, .bytes = 2.0 * problem.n * sizeof(float)},
                problem.call());
  kata::expect_close(problem.out, problem.oracle());
}
