#include "check/shape.hpp"

#include <algorithm>
#include <climits>
#include <stdexcept>

namespace kata {

Extents::Extents(std::initializer_list<int> sides) : sides_(sides) {
  sides_.resize(std::max<std::size_t>(sides_.size(), 2), 1);
  double rows = 1;
  for (std::size_t axis = 0; axis + 1 < rank(); ++axis) rows *= sides_[axis];
  if (rows > INT_MAX) throw std::logic_error("an array has more than 2^31 - 1 rows");
  shape_ = {static_cast<int>(rows), sides_.back()};
}

int Extents::index(std::size_t axis, int row, int col) const {
  if (axis + 1 == rank()) return col;
  for (std::size_t inner = rank() - 2; inner > axis; --inner) row /= sides_[inner];
  return axis == 0 ? row : row % sides_[axis];
}

std::string Extents::subscript(int row, int col) const {
  std::string text;
  const std::size_t shown = rank() == 2 && shape_.cols == 1 ? 1 : rank();
  for (std::size_t axis = 0; axis < shown; ++axis)
    text += '[' + std::to_string(index(axis, row, col)) + ']';
  return text;
}

}  // namespace kata
