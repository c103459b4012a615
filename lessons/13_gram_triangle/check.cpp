#include "check/check.hpp"

#include <type_traits>

#include "exercise.hpp"

KATA_BASELINE void cublas_gram(cublasContext* handle, const float* a, float* g, int rows, int cols);

namespace {

using kata::Counts;

template <class T>
void check_gram(int rows, int cols) {
  const auto a = kata::random_input<T>("a", {rows, cols});
  auto g = kata::poisoned_output<T>("g", {cols, cols});
  const auto with_cublas = [&] {
    if constexpr (std::is_same_v<T, float>)
      cublas_gram(kata::cublas_handle(), a.data(), g.data(), rows, cols);
  };
  kata::run(std::is_same_v<T, float> ? "float" : "double",
            [&] { gram(a.data(), g.data(), rows, cols); }, {"cublasSsyrk", with_cublas});
  kata::expect_close(g, [&](int i, int j) -> kata::Expected {
    if (i > j) return kata::untouched;
    kata::Sum<T> sum;
    for (int row = 0; row < rows; ++row) sum.add(a.at(row, i) * a.at(row, j));
    return sum;
  });
}

/// Of the upper triangle with its diagonal, in float.
kata::Work work(int rows, int cols) {
  const double triangle = 0.5 * cols * (cols + 1);
  return {.flops = 2 * triangle * rows, .bytes = (1.0 * rows * cols + triangle) * sizeof(float)};
}

constexpr kata::Dimension sides[] = {{"rows", 1, 32'768}, {"cols", 1, 32'768}};
const kata::Problem floats{sides, check_gram<float>, work};
const kata::Problem doubles{sides, check_gram<double>, work};

}  // namespace

TEST_CASE("small matrices") { floats.each({{1, 1}, {2, 2}, {3, 5}, {5, 3}, {9, 1}, {1, 9}}); }

TEST_CASE("ragged edges") { floats.each({{33, 31}, {32, 32}, {31, 33}, {70, 68}}); }

TEST_CASE("many tiles") { floats.each({{7, 129}, {4, 260}}); }

TEST_CASE("small integers") { floats.exactly({100, 45}); }

TEST_CASE("double precision") { doubles.each({{1, 1}, {3, 5}, {35, 33}, {20, 130}}); }

TEST_CASE("large matrices" * kata::on_gpu) {
  floats.each({{1001, 3003}, {20'000, 300}, {600, 4100}});
  doubles.each({{1001, 2003}, {600, 2100}});
}

TEST_CASE("half of the work" * kata::budget) {
  const int rows = 64, cols = 384;
  const kata::Usage used = floats.count({rows, cols});
  const double multiply_adds = used.work.flops / 2;
  kata::expect_kernel_flops(used, multiply_adds);

  // Tiles on the diagonal are computed whole: 54% in all with tiles of 32, and 67% with 128.
  const double square_flops = 2.0 * cols * cols * rows;
  kata::expect_within({
      .what = "percent of the full product's arithmetic",
      .measured = used.total(&Counts::flops) / (square_flops / 100),
      .at_most = 70,
      .help = "Tiles below the diagonal repeat those above it. Do not compute them.",
  });
  double idle_blocks = 0;
  for (const auto& launch : used.activity.launches) idle_blocks += launch.counts.idle_blocks;
  kata::expect_within({
      .what = "percent of blocks with nothing to do",
      .measured = {100 * idle_blocks / used.blocks().value, used.blocks().worst},
      .at_most = 25,
      .help = "Launch blocks only for the triangle, and work out each one's tile from its number.",
      .attempt = kata::unlimited,
  });
  // Two without tiles, a quarter with tiles of 8.
  kata::expect_within({
      .what = "elements loaded per multiply-add",
      .measured = used.total(&Counts::global_load_bytes) / (multiply_adds * sizeof(float)),
      .at_most = 0.5,
      .help = "Keep the shared tiles: a block should load each element that it needs once.",
      .attempt = kata::unlimited,
  });
}

TEST_CASE("the whole contract") {
  floats.check_contract();
  doubles.check_contract();
}

// A tall matrix, so that storing g counts for little, as in the benchmark.
TEST_CASE("estimated speed" * kata::estimated) {
  kata::Usage used = floats.count({256, 128});
  // Most of these tiles hang over the diagonal, and few of the benchmark's do. So scale from the
  // arithmetic that was done, not from what was needed.
  used.work.flops = used.total(&Counts::flops).value;
  floats.estimate("gram", {5000, 6000}, used);
}

TEST_CASE("gram" * kata::benchmark) { floats.measure({5000, 6000}, {.bar = 1.15, .goal = 1.30}); }
