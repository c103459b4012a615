#include "check/check.hpp"

#include <type_traits>

#include "exercise.hpp"

KATA_BASELINE void cublas_gram(cublasContext* handle, const float* a, float* g, int rows, int cols);

namespace {

using kata::Counts;

constexpr kata::Shape timed_shape{5000, 6000};

/// Of the upper triangle with its diagonal, in float.
kata::Work work(kata::Shape shape) {
  const double triangle = 0.5 * shape.cols * (shape.cols + 1);
  return {.flops = 2 * triangle * shape.rows, .bytes = (shape.size() + triangle) * sizeof(float)};
}

template <class T>
struct Problem {
  kata::Shape shape;
  kata::Values values = kata::signed_values;
  const kata::Array<T> a = kata::random_input<T>("a", shape, values);
  kata::Array<T> g = kata::poisoned_output<T>("g", {shape.cols, shape.cols});

  double multiply_adds() const { return work(shape).flops / 2; }

  std::string label() const {
    return (std::is_same_v<T, float> ? "float, " : "double, ") +
           kata::sizes({{"rows", shape.rows}, {"cols", shape.cols}});
  }

  kata::Call call() {
    return [this] { gram(a.data(), g.data(), shape.rows, shape.cols); };
  }

  kata::Oracle oracle() const {
    return [this](int i, int j) -> kata::Expected {
      if (i > j) return kata::untouched;
      kata::Sum<T> sum;
      for (int row = 0; row < shape.rows; ++row) sum.add(a.at(row, i) * a.at(row, j));
      return sum;
    };
  }
};

template <class T>
void check_shapes(std::initializer_list<kata::Shape> shapes, kata::Sampled sampled = {}) {
  for (const kata::Shape shape : shapes) {
    Problem<T> problem{shape};
    kata::run(problem.label(), problem.call());
    kata::expect_close(problem.g, problem.oracle(), sampled);
  }
}

}  // namespace

TEST_CASE("small matrices") {
  check_shapes<float>({{1, 1}, {2, 2}, {3, 5}, {5, 3}, {9, 1}, {1, 9}});
}

TEST_CASE("ragged edges") { check_shapes<float>({{33, 31}, {32, 32}, {31, 33}, {70, 68}}); }

TEST_CASE("many tiles") { check_shapes<float>({{7, 129}, {4, 260}}); }

TEST_CASE("small integers") {
  Problem<float> problem{{100, 45}, kata::small_integers};
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.g, problem.oracle());
}

TEST_CASE("double precision") { check_shapes<double>({{1, 1}, {3, 5}, {35, 33}, {20, 130}}); }

TEST_CASE("large matrices" * kata::on_gpu) {
  check_shapes<float>({{1001, 3003}, {20'000, 300}, {600, 4100}}, {.elements = 4096});
  check_shapes<double>({{1001, 2003}, {600, 2100}}, {.elements = 4096});
}

TEST_CASE("half of the work" * kata::budget) {
  const kata::Shape shape{64, 384};
  Problem<float> problem{shape};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.g, problem.oracle());
  kata::expect_kernel_flops(used, problem.multiply_adds());

  // Tiles on the diagonal are computed whole: 54% in all with tiles of 32, and 67% with 128.
  const double square_flops = 2.0 * shape.cols * shape.cols * shape.rows;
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
      .measured =
          used.total(&Counts::global_load_bytes) / (problem.multiply_adds() * sizeof(float)),
      .at_most = 0.5,
      .help = "Keep the shared tiles: a block should load each element that it needs once.",
      .attempt = kata::unlimited,
  });
}

// A tall matrix, so that storing g counts for little, as in the benchmark.
TEST_CASE("estimated speed" * kata::estimated) {
  Problem<float> problem{{256, 128}};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.g, problem.oracle());
  // Most of these tiles hang over the diagonal, and few of the benchmark's do. So scale from the
  // arithmetic that was done, not from what was needed.
  const kata::Work done{used.total(&Counts::flops).value, work(problem.shape).bytes};
  kata::estimate("gram", used, done, work(timed_shape));
}

TEST_CASE("gram" * kata::benchmark) {
  Problem<float> problem{timed_shape};
  const int rows = problem.shape.rows, cols = problem.shape.cols;
  const auto with_cublas = [&] {
    cublas_gram(kata::cublas_handle(), problem.a.data(), problem.g.data(), rows, cols);
  };
  kata::measure({.flops = work(timed_shape).flops,
                 .bytes = work(timed_shape).bytes,
                 .baseline = {"cublasSsyrk", with_cublas},
                 .bar = 1.15,
                 .goal = 1.30},
                problem.call());
  kata::expect_close(problem.g, problem.oracle(), {.elements = 4096});
}
