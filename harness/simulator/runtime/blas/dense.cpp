#include "simulator/runtime/blas/dense.hpp"

#include <algorithm>

namespace kata::sim::runtime::blas {

Dense transpose(const Dense& a) {
  Dense result{a.cols, a.rows};
  for (std::size_t col = 0; col < a.cols; ++col)
    for (std::size_t row = 0; row < a.rows; ++row)
      result.values[row * a.cols + col] = a.values[col * a.rows + row];
  return result;
}

void add_product(Dense& c, double alpha, const Dense& a, const Dense& b) {
  // A panel of a's columns stays in the cache while every column of c passes it.
  constexpr std::size_t panel = 64;
  const std::size_t rows = c.rows;
  for (std::size_t first = 0; first < a.cols; first += panel) {
    for (std::size_t col = 0; col < c.cols; ++col) {
      double* out = c.values.data() + col * rows;
      for (std::size_t inner = first; inner < std::min(first + panel, a.cols); ++inner) {
        const double* in = a.values.data() + inner * rows;
        const double factor = alpha * b.values[col * b.rows + inner];
        for (std::size_t row = 0; row < rows; ++row) out[row] += factor * in[row];
      }
    }
  }
}

void add_scaled(Dense& y, double alpha, const Dense& x) {
  for (std::size_t i = 0; i < y.values.size(); ++i) y.values[i] += alpha * x.values[i];
}

}  // namespace kata::sim::runtime::blas
