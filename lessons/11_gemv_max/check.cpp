#include "check/check.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "check/gemv.hpp"
#include "exercise.hpp"

KATA_BASELINE float cublas_and_thrust(cublasHandle_t handle, const float* m, const float* w,
                                      float* y, int rows, int cols);

namespace {

using kata::Counts;
using kata::Shape;

constexpr Shape tall{2'000'000, 100}, wide{50'000, 10'000};

enum class Part { library, fused, bfloat16 };

template <Part part>
struct Problem {
  using Element = std::conditional_t<part == Part::bfloat16, kata::Bfloat16, float>;

  const kata::Array<Element> m;
  const kata::Array<float> w;
  kata::Array<float> scratch = kata::poisoned_output<float>("scratch", {m.rows() + 4096});
  kata::Array<float> result = kata::poisoned_output<float>("result", {1}, kata::on_host);

  static Problem random(Shape shape, kata::Values of_m = {}, kata::Values of_w = {}) {
    return {kata::random_input<Element>("m", shape, of_m),
            kata::random_input<float>("w", {shape.cols}, of_w)};
  }

  /// A maximum hides every row but one. Here that one is `winner`.
  static Problem won_by(Shape shape, int winner) {
    const auto element = [&](int row, int) { return kata::uniform() + (row == winner ? 2 : 0); };
    return {kata::input<Element>("m", shape, element),
            kata::random_input<float>("w", {shape.cols}, {.low = 0.5, .high = 1})};
  }

  static kata::Work work(Shape shape) {
    const double elements = shape.size();
    return {.flops = 2 * elements, .bytes = elements * sizeof(Element)};
  }

  std::string label() const { return kata::sizes({{"rows", m.rows()}, {"cols", m.cols()}}); }

  kata::Call call() {
    kata::allow({.cublas = part == Part::library, .thrust = part == Part::library});
    return [this, handle = kata::cublas_handle()] { *result.data() = largest(handle); };
  }

  float largest(cublasHandle_t handle) {
    if constexpr (part == Part::library)
      return gemv_max_library(handle, m.data(), w.data(), scratch.data(), m.rows(), m.cols());
    else if constexpr (part == Part::fused)
      return gemv_max_fused(m.data(), w.data(), scratch.data(), m.rows(), m.cols());
    else
      return gemv_max_bfloat16(m.template data<__nv_bfloat16>(), w.data(), scratch.data(), m.rows(),
                               m.cols());
  }

  kata::Oracle oracle() const {
    return [this](int, int) {
      return kata::largest_of_product(m, [this](int col) { return w.at(col); });
    };
  }

  /// A plain zero comes from a stub, or from a maximum that started there.
  void expect_not_zero(const kata::Expected& expected) const {
    kata::expect_that(result.got(0) != 0 || std::abs(expected.value) <= expected.limit,
                      expected.value < 0 ? "the function returned 0, but all of m w is negative"
                                         : "the function returned 0, not the largest of m w");
  }

  /// Rounding to bfloat16 misses the limit by so much that it would be taken for a lost term.
  void expect_float_arithmetic(const kata::Expected& expected) const {
    const double error = std::abs(result.got(0) - expected.value);
    kata::expect_that(!(error > expected.limit && error < 4096 * expected.limit),
                      "`result` is right to only a few digits, as if w, a product or a sum had "
                      "been rounded to bfloat16");
  }

  void check(const std::string& note = "") {
    kata::run(label() + note, call());
    const kata::Expected expected = oracle()(0, 0);
    expect_not_zero(expected);
    if constexpr (part == Part::bfloat16) expect_float_arithmetic(expected);
    kata::expect_close(result, [&](int, int) { return expected; });
  }
};

template <Part part>
void check_shapes(std::initializer_list<Shape> shapes) {
  for (const Shape shape : shapes) Problem<part>::random(shape).check();
}

template <Part part>
void check_small() {
  check_shapes<part>({{1, 1}, {1, 5}, {4, 4}, {5, 1}, {3, 7}});
}

template <Part part>
void check_negative() {
  for (const Shape shape : {Shape{3, 2}, {41, 12}})
    Problem<part>::random(shape, {.low = -1, .high = -0.1}, {.low = 0.1, .high = 1}).check();
}

template <Part part>
void check_edges() {
  check_shapes<part>({{7, 31}, {8, 32}, {9, 33}, {33, 100}, {5, 1025}, {3, 2056}});
  for (const Shape shape : {Shape{67, 5}, {259, 8}})
    for (const int winner : {0, shape.rows / 2, shape.rows - 1})
      Problem<part>::won_by(shape, winner).check(", largest in row " + std::to_string(winner));
}

template <Part part>
void check_integers() {
  auto problem = Problem<part>::random({37, 70}, kata::small_integers, kata::small_integers);
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.result, problem.oracle());
}

template <Part part>
void check_large() {
  check_shapes<part>({{100'003, 100}, {1001, 10'001}});
  for (const Shape shape : {Shape{1'000'003, 4}, {5003, 2056}})
    Problem<part>::won_by(shape, shape.rows - 1).check(", largest in the last row");
}

template <Part part>
kata::Counted count_traffic(Shape shape) {
  auto problem = Problem<part>::random(shape);
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.result, problem.oracle());
  return {used, Problem<part>::work(shape)};
}

kata::Figure writes(const kata::Usage& used) {
  return used.total(
      [](const Counts& counts) { return counts.global_store_bytes / 4.0 + counts.global_atomics; });
}

constexpr double most_writes_per_row = 0.6;

/// A fixed grid writes as much for few rows as for many. So if there seem to be too many writes,
/// what counts is how many more a taller matrix brings.
template <Part part>
kata::Figure writes_per_row(const kata::Usage& used, int rows) {
  const kata::Figure few = writes(used);
  if (few.value <= most_writes_per_row * rows) return few / rows;
  constexpr Shape taller{8192, 4};
  const kata::Figure many = writes(count_traffic<part>(taller).used);
  return {std::max(many.value - few.value, 0.0) / (taller.rows - rows), many.worst};
}

template <Part part>
void expect_fused(const kata::Usage& used, Shape shape, double m_bytes) {
  kata::expect_kernel_flops(used, shape.size());
  kata::expect_within({
      .what = "global stores and atomics for each row",
      .measured = writes_per_row<part>(used, shape.rows),
      .at_most = most_writes_per_row,
      .help = "Only the largest result matters. Find it within the block before storing anything.",
  });
  kata::expect_within({
      .what = "sectors of m loaded for each sector that it fills",
      .measured = used.total(&Counts::global_load_sectors, "m") / (m_bytes / 32),
      .at_most = 3,
      .help = "Neighbouring threads should read neighbouring elements of one row.",
      .attempt = kata::unlimited,
  });
}

template <Part part>
void check_budget() {
  const Shape shape{512, tall.cols};
  const auto [used, work] = count_traffic<part>(shape);

  kata::expect_within({
      .what = "bytes copied to the host",
      .measured = used.copied_bytes(kata::CopyKind::device_to_host),
      .at_most = 64,
      .help = "The solver needs one number. Find it on the device.",
  });
  if (part == Part::library) {
    kata::expect_that(!used.activity.library_calls.empty(),
                      "the result is right, but this part asks cuBLAS to compute the product");
    return;
  }
  expect_fused<part>(used, shape, work.bytes);
}

/// A second height tells a fixed grid, whose costs must not be scaled up. A grid that grows is
/// scaled from one height alone, since it may stop growing anywhere, and the second kernel with it.
template <Part part>
void estimate(const char* name) {
  const kata::Counted smaller = count_traffic<part>({256, tall.cols});
  const kata::Counted larger = count_traffic<part>({512, tall.cols});
  const bool is_fixed = smaller.used.blocks().value == larger.used.blocks().value;
  kata::estimate(name, is_fixed ? smaller : kata::Counted{}, larger, Problem<part>::work(tall));
}

template <Part part>
void measure(Shape shape, double bar = 0, double goal = 0) {
  auto problem = Problem<part>::random(shape);
  const kata::Work work = Problem<part>::work(shape);
  kata::Benchmark benchmark{.flops = work.flops, .bytes = work.bytes, .bar = bar, .goal = goal};
  if constexpr (part == Part::fused)
    benchmark.baseline = {"cublasSgemv and thrust::max_element", [&] {
                            cublas_and_thrust(kata::cublas_handle(), problem.m.data(),
                                              problem.w.data(), problem.scratch.data(), shape.rows,
                                              shape.cols);
                          }};
  kata::measure(benchmark, problem.call());
  kata::expect_close(problem.result, problem.oracle());
}

}  // namespace

TEST_SUITE("library") {
  TEST_CASE("small matrices") { check_small<Part::library>(); }
  TEST_CASE("all results negative") { check_negative<Part::library>(); }
  TEST_CASE("ragged edges") { check_edges<Part::library>(); }
  TEST_CASE("small integers") { check_integers<Part::library>(); }
  TEST_CASE("large matrices" * kata::on_gpu) { check_large<Part::library>(); }
  TEST_CASE("only a scalar returns" * kata::budget) { check_budget<Part::library>(); }
}

TEST_SUITE("fused") {
  TEST_CASE("small matrices") { check_small<Part::fused>(); }
  TEST_CASE("all results negative") { check_negative<Part::fused>(); }
  TEST_CASE("ragged edges") { check_edges<Part::fused>(); }
  TEST_CASE("small integers") { check_integers<Part::fused>(); }
  TEST_CASE("large matrices" * kata::on_gpu) { check_large<Part::fused>(); }
  TEST_CASE("one pass over m" * kata::budget) { check_budget<Part::fused>(); }
  TEST_CASE("estimated speed" * kata::estimated) { estimate<Part::fused>("gemv-max"); }
  TEST_CASE("gemv-max" * kata::benchmark) { measure<Part::fused>(tall, 1.28, 1.4); }
  TEST_CASE("gemv-max-wide" * kata::benchmark) { measure<Part::fused>(wide, 1.06, 1.13); }
}

TEST_SUITE("bfloat16") {
  TEST_CASE("small matrices") { check_small<Part::bfloat16>(); }
  TEST_CASE("all results negative") { check_negative<Part::bfloat16>(); }
  TEST_CASE("ragged edges") { check_edges<Part::bfloat16>(); }
  TEST_CASE("small integers") { check_integers<Part::bfloat16>(); }
  TEST_CASE("large matrices" * kata::on_gpu) { check_large<Part::bfloat16>(); }
  TEST_CASE("one pass over m" * kata::budget) { check_budget<Part::bfloat16>(); }
  TEST_CASE("estimated speed" * kata::estimated) { estimate<Part::bfloat16>("gemv-max-bfloat16"); }
  TEST_CASE("gemv-max-bfloat16" * kata::benchmark) { measure<Part::bfloat16>(tall); }
}
