#include "check/check.hpp"

#include "exercise.hpp"

using kata::Counts;

KATA_BASELINE void unpadded_gram(const float* x, std::size_t x_pitch, float* g, std::size_t g_pitch,
                                 int rows, int cols);

namespace {

struct Problem {
  int rows, cols;
  kata::Values values = kata::signed_values;
  kata::Layout g_layout = kata::pitched;
  const kata::Array<float> x = kata::random_input<float>("x", {rows, cols}, values, kata::pitched);
  kata::Array<float> g = kata::poisoned_output<float>("g", {cols, cols}, g_layout);

  std::string label() const { return kata::sizes({{"rows", rows}, {"cols", cols}}); }

  double multiply_adds() const { return 1.0 * rows * cols * cols; }

  kata::Call call(decltype(&gram) function = gram) {
    return [this, function] { function(x.data(), x.pitch(), g.data(), g.pitch(), rows, cols); };
  }

  kata::Oracle oracle() const {
    return [this](int i, int j) {
      kata::Sum<float> sum;
      for (int row = 0; row < rows; ++row) sum.add(x.at(row, i) * x.at(row, j));
      return sum;
    };
  }

  void check(kata::Sampled sampled = {}) {
    kata::run(label(), call());
    kata::expect_close(g, oracle(), sampled);
  }
};

void check_shapes(std::initializer_list<kata::Shape> shapes) {
  for (const auto [rows, cols] : shapes) Problem{rows, cols}.check();
}

double wavefronts(const Counts& counts) {
  return counts.shared_load_wavefronts + counts.shared_store_wavefronts;
}

double ideal_wavefronts(const Counts& counts) {
  return counts.ideal_shared_load_wavefronts + counts.ideal_shared_store_wavefronts;
}

constexpr kata::Shape benchmark_shape{5000, 6000};

kata::Work work(kata::Shape x) {
  return {.flops = 2.0 * x.size() * x.cols,
          .bytes = 1.0 * (x.rows + x.cols) * x.cols * sizeof(float)};
}

}  // namespace

TEST_CASE("small matrices") { check_shapes({{1, 1}, {2, 3}, {5, 2}}); }

TEST_CASE("around a tile") { check_shapes({{15, 17}, {31, 31}, {32, 32}, {33, 33}}); }

TEST_CASE("unequal pitches") { Problem{9, 37, kata::signed_values, {.padding = 3}}.check(); }

TEST_CASE("several blocks") { check_shapes({{70, 45}, {3, 130}}); }

TEST_CASE("small integers") {
  Problem problem{131, 40, kata::small_integers};
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.g, problem.oracle());
}

TEST_CASE("a large matrix" * kata::on_gpu) { Problem{1001, 1203}.check({5000}); }

TEST_CASE("bank conflicts" * kata::budget) {
  Problem problem{64, 128};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.g, problem.oracle());
  kata::expect_kernel_flops(used, problem.multiply_adds());  // One triangle would do.
  kata::estimate("padding", used, work({problem.rows, problem.cols}), work(benchmark_shape));

  // In a [16][17] tile a warp spans two rows and its stores meet in one bank: that scores 1.06.
  kata::expect_within({
      .what = "shared wavefronts for each one needed",
      .measured = used.ratio(wavefronts, ideal_wavefronts),
      .at_most = 1.25,
      .help = "Lanes differ in threadIdx.x. How many floats apart are the cells that they use?",
      .attempt = 3,
  });
  // Tiles of 32 score 0.25, tiles of 16 score 0.5, and no tiles 8.
  kata::expect_within({
      .what = "bytes loaded from global memory per multiply-add",
      .measured = used.total(&Counts::global_load_bytes) / problem.multiply_adds(),
      .at_most = 1,
      .help = "Without tiles there are no bank conflicts, but far more loads. Keep the tiles.",
  });
}

TEST_CASE("padding" * kata::benchmark) {
  Problem problem{benchmark_shape.rows, benchmark_shape.cols};
  kata::measure({.flops = work(benchmark_shape).flops,
                 .bytes = work(benchmark_shape).bytes,
                 .baseline = {"the stub", problem.call(unpadded_gram)},
                 .bar = 4},
                problem.call());
  kata::expect_close(problem.g, problem.oracle(), {2000});
}
