#include "check/gemv.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <vector>

#include "check/detail/parallel.hpp"

namespace kata {
namespace {

constexpr double lowest_maximum = -std::numeric_limits<double>::infinity();

Expected larger_of(const Expected& a, const Expected& b) {
  return {std::max(a.value, b.value), std::max(a.limit, b.limit)};
}

template <class T>
Expected row_times(const Array<T>& m, int row, const std::vector<double>& w) {
  Sum<float> sum;
  for (int col = 0; col < m.cols(); ++col) sum.add(m.at(row, col) * w[col]);
  return sum;
}

}  // namespace

std::string GemvScene::note(int rows) const {
  if (winner) return "largest in row " + std::to_string((*winner + rows) % rows);
  return of_m.high < 0 ? "all results negative" : "";
}

void GemvScene::arrange(Buffer& m, Buffer& w) const {
  if (!winner) return;
  // A row's sum of random terms has a deviation of a third of this root.
  const int last = m.cols() - 1;
  m.set((*winner + m.rows()) % m.rows(), last, 8 * std::sqrt(m.cols()));
  if (w.cols() < m.cols()) return w.set(last, 0, 1);
  for (int vector = 0; vector < w.rows(); ++vector) w.set(vector, last, 1);
}

template <class T>
Expected largest_of_product(const Array<T>& m, const std::function<double(int col)>& w) {
  std::vector<double> vector(m.cols());
  for (int col = 0; col < m.cols(); ++col) vector[col] = w(col);

  Expected largest{lowest_maximum};
  std::mutex guard;
  detail::in_parallel(m.rows() * vector.size(), [&](std::size_t begin, std::size_t end) {
    Expected of_share{lowest_maximum};
    for (std::size_t row = begin / vector.size(); row < end / vector.size(); ++row)
      of_share = larger_of(of_share, row_times(m, row, vector));
    const std::lock_guard lock(guard);
    largest = larger_of(largest, of_share);
  });
  return largest;
}

template Expected largest_of_product(const Array<float>&, const std::function<double(int)>&);
template Expected largest_of_product(const Array<Bfloat16>&, const std::function<double(int)>&);

}  // namespace kata
