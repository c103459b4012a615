#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

namespace {

using kata::Sides;

struct Transposes {
  bool a = false, b = false;
};

constexpr Transposes all_transposes[] = {
    {false, false}, {false, true}, {true, false}, {true, true}};

kata::Shape stored(int rows, int cols, bool transposed) {
  return transposed ? kata::Shape{cols, rows} : kata::Shape{rows, cols};
}

struct Problem {
  Sides sides;
  Transposes transposes = {};
  int padding = 0;  ///< Each matrix gets a different multiple, to expose a swapped one.
  float alpha = 1, beta = 0;
  kata::Values values = kata::signed_values;

  const kata::Array<float> a = kata::random_input<float>(
      "a", stored(sides.m, sides.k, transposes.a), values, {.padding = padding});
  const kata::Array<float> b = kata::random_input<float>(
      "b", stored(sides.k, sides.n, transposes.b), values, {.padding = 2 * padding});
  kata::Array<float> c =
      beta == 0 ? kata::poisoned_output<float>("c", {sides.m, sides.n}, {.padding = 3 * padding})
                : kata::random_input<float>("c", {sides.m, sides.n}, values,
                                            {.padding = 3 * padding, .writable = true});
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;

  std::string label() const {
    std::string text = kata::sizes({{"m", sides.m}, {"k", sides.k}, {"n", sides.n}});
    if (transposes.a) text += ", transpose_a";
    if (transposes.b) text += ", transpose_b";
    if (padding > 0)
      text += ", " + kata::sizes({{"lda", a.stride()}, {"ldb", b.stride()}, {"ldc", c.stride()}});
    return text;
  }

  kata::Call call() {
    kata::allow({.cublas = true});
    return [this, handle = kata::cublas_handle()] {
      status = gemm(handle, transposes.a, transposes.b, sides.m, sides.k, sides.n, alpha, a.data(),
                    a.stride(), b.data(), b.stride(), beta, c.data(), c.stride());
    };
  }

  kata::Expected expected(int row, int col) const {
    kata::Sum<float> sum;
    for (int i = 0; i < sides.k; ++i)
      sum.add(alpha * (transposes.a ? a.at(i, row) : a.at(row, i)) *
              (transposes.b ? b.at(col, i) : b.at(i, col)));
    if (beta != 0) sum.add(beta * c.at(row, col));
    return {sum.value(), values.whole ? 0 : sum.limit()};
  }

  void verify(kata::Sampled sampled = {}) const {
    kata::expect_that(status == CUBLAS_STATUS_SUCCESS,
                      std::string("`gemm` returned ") + cublasGetStatusName(status));
    kata::expect_close(
        c, [this](int row, int col) { return expected(row, col); }, sampled);
  }
};

void check(Problem problem, kata::Sampled sampled = {}) {
  kata::run(problem.label(), problem.call());
  problem.verify(sampled);
}

void measure(Transposes transposes) {
  const Sides sides{2000, 3000, 4000};
  Problem problem{sides, transposes};
  const double floats = sides.m * sides.k + sides.k * sides.n + sides.m * sides.n;
  kata::measure({.flops = 2 * sides.multiply_adds(), .bytes = floats * sizeof(float)},
                problem.call());
  problem.verify({2000});
}

}  // namespace

TEST_CASE("square matrices") {
  check({.sides = {1, 1, 1}});
  check({.sides = {4, 4, 4}, .values = kata::small_integers});
}

TEST_CASE("unequal sides") {
  for (const Sides sides : {Sides{2, 3, 4}, {5, 3, 2}, {1, 7, 3}, {3, 1, 7}, {7, 3, 1}})
    check({.sides = sides});
}

TEST_CASE("transposes") {
  for (const Sides sides : {Sides{4, 4, 4}, {2, 3, 4}, {33, 17, 31}})
    for (const Transposes transposes : all_transposes) check({sides, transposes});
}

TEST_CASE("leading dimensions") {
  for (const Transposes transposes : all_transposes) check({{5, 6, 7}, transposes, 3});
}

TEST_CASE("alpha and beta") {
  for (const Transposes transposes : all_transposes)
    check(
        {.sides = {9, 4, 6}, .transposes = transposes, .padding = 1, .alpha = -1.5, .beta = 0.25});
}

TEST_CASE("large matrices" * kata::on_gpu) {
  for (const Transposes transposes : all_transposes)
    check({{1001, 515, 770}, transposes, 5, 2, -1}, {2000});
}

TEST_CASE("nothing moved" * kata::budget) {
  Problem problem{{24, 40, 32}, {.a = true}, 2};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.verify();

  const auto& calls = used.activity.library_calls;
  kata::expect_within({
      .what = "cuBLAS operations and kernel launches",
      .measured = {static_cast<double>(calls.size()) + used.launches().value,
                   used.launches().worst},
      .at_most = 1,
      .help = "A row-major matrix already is its own transpose in column-major order.",
  });
  kata::expect_within({
      .what = "copies and allocations",
      .measured = {static_cast<double>(used.activity.copies.size() + used.activity.allocations)},
      .at_most = 0,
      .help = "cuBLAS can read and write the matrices where they lie, gaps and all.",
  });
  kata::expect_that(!calls.empty(), "`c` is right, but this lesson asks cuBLAS to compute it");
}

TEST_CASE("gemm-nn" * kata::benchmark) { measure({false, false}); }

TEST_CASE("gemm-nt" * kata::benchmark) { measure({false, true}); }

TEST_CASE("gemm-tn" * kata::benchmark) { measure({true, false}); }

TEST_CASE("gemm-tt" * kata::benchmark) { measure({true, true}); }
