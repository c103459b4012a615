/// @file
/// The arithmetic behind cuBLAS. Whatever an operand's type, it is done in double.
#pragma once

#include <cstddef>
#include <vector>

namespace kata::sim::runtime::blas {

/// Column-major and packed.
struct Dense {
  std::size_t rows = 0, cols = 0;
  std::vector<double> values = std::vector<double>(rows * cols);
};

Dense transpose(const Dense& a);

/// c += alpha * a * b
void add_product(Dense& c, double alpha, const Dense& a, const Dense& b);

/// y += alpha * x
void add_scaled(Dense& y, double alpha, const Dense& x);

}  // namespace kata::sim::runtime::blas
