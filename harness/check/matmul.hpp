/// @file
/// The cases, oracle and benchmark that the matrix multiplication lessons share.
#pragma once

#include "check/array.hpp"
#include "check/budget.hpp"

namespace kata {

using Matmul = void (*)(const float* a, const float* b, float* c, int m, int k, int n);

/// (m x k) times (k x n).
struct Sides {
  int m = 1, k = 1, n = 1;

  double multiply_adds() const { return 1.0 * m * k * n; }
  Work work() const {
    return {2 * multiply_adds(), (1.0 * m * k + 1.0 * k * n + 1.0 * m * n) * sizeof(float)};
  }
};

/// One product. With kata::small_integers it must be exact.
void check_matmul(Matmul matmul, Sides sides, Values values = {});

/// One element, a small square, unequal sides, and a single row, column and term.
void check_small_matmuls(Matmul matmul);

/// Each side one below, at and one above `tile`; then several tiles, ragged and exact.
void check_matmul_edges(Matmul matmul, Sides tile);

/// Sides in the thousands, for a kata::on_gpu case.
void check_large_matmuls(Matmul matmul);

/// Problem::check_contract, for sides up to 32,768. A longer k goes with m and n of half that.
void check_matmul_contract(Matmul matmul, int longest_k = 32'768);

/// Checks one product, and that kernels did its arithmetic, for a kata::budget case.
Usage count_matmul(Matmul matmul, Sides sides);

/// Estimates the benchmark `name`, a square product, from a counted one.
void estimate_matmul(const std::string& name, const Usage& used, Sides counted, int side);

/// Times a product against cublasSgemm, for a kata::benchmark case.
void measure_matmul(Matmul matmul, Sides sides, double bar, double goal = 0);

/// The same, for a square product.
void measure_matmul(Matmul matmul, int side, double bar, double goal = 0);

}  // namespace kata
