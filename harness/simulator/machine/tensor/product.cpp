#include "simulator/machine/tensor/product.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/machine/arithmetic/int_type.hpp"

namespace kata::sim::tensor {
namespace {

std::vector<double> values(const Matrix& matrix, const Element& element) {
  std::vector<double> values(matrix.size());
  std::ranges::transform(matrix, values.begin(),
                         [&](std::uint64_t bits) { return element.value_of(bits); });
  return values;
}

}  // namespace

std::uint64_t round_sum(double sum, const Element& result, bool saturate) {
  if (result.format) return from_double(*result.format, sum);
  const auto whole = static_cast<std::int64_t>(sum);
  return (saturate ? arithmetic::signed_word.saturate(whole) : whole) & result.mask();
}

Matrix multiply(const Product& product, const Matrix& a, const Matrix& b, const Matrix& c) {
  const int m = product.a.rows(), n = product.b.columns(), k = product.a.columns();
  const std::vector<double> left = values(a, product.a.element());
  const std::vector<double> right = values(b, product.b.element());
  std::vector<double> sums = values(c, product.c.element());
  for (int row = 0; row < m; ++row)
    for (int step = 0; step < k; ++step)
      for (int column = 0; column < n; ++column) {
        const double x = left[row * k + step], y = right[step * n + column];
        double& sum = sums[row * n + column];
        sum = product.exclusive_or ? sum + (x != y) : std::fma(x, y, sum);
      }

  Matrix d(sums.size());
  std::ranges::transform(sums, d.begin(), [&](double sum) {
    return round_sum(sum, product.d.element(), product.saturate);
  });
  return d;
}

Matrix spread_marks(const Product& product, const Matrix& a, const Matrix& b, const Matrix& c) {
  const int n = product.b.columns(), k = product.a.columns();
  Matrix d(c.size());
  for (int position = 0; position < product.d.size(); ++position) {
    std::uint64_t marks = c[position];
    for (int step = 0; step < k; ++step)
      marks |= a[position / n * k + step] | b[step * n + position % n];
    d[position] = marks != 0 ? product.d.element().mask() : 0;
  }
  return d;
}

}  // namespace kata::sim::tensor
