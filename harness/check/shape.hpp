/// @file
/// The sides of an array, and functions of its indices.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

namespace kata {

/// Row-major. `{n}` is a vector; n `float4` values are `{n, 4}` floats.
struct Shape {
  int rows = 1, cols = 1;

  std::size_t size() const { return static_cast<std::size_t>(rows) * cols; }
};

/// The sides of an array of any rank. The harness sees one of three or more as a matrix, whose
/// columns are the last side.
class Extents {
 public:
  Extents(std::initializer_list<int> sides);
  Extents(Shape shape) : Extents{shape.rows, shape.cols} {}

  Shape shape() const { return shape_; }
  std::size_t rank() const { return sides_.size(); }
  int side(std::size_t axis) const { return sides_[axis]; }

  /// An element's index along `axis`, from its place in the matrix.
  int index(std::size_t axis, int row, int col) const;
  /// "[3]" for a vector, "[3][5]" for a matrix, and so on.
  std::string subscript(int row, int col) const;

 private:
  std::vector<int> sides_;  ///< At least two.
  Shape shape_;
};

namespace detail {

/// Makes a function of (row, col) from one that takes an index for each side.
template <class Result, class Function, class... Indices>
std::function<Result(int, int)> by_row_and_col(const Extents& extents, const Function& function) {
  if constexpr (sizeof...(Indices) == 2 && std::is_invocable_v<Function, int, int>) {
    return function;
  } else if constexpr (std::is_invocable_v<Function, Indices...>) {
    return [extents, function](int row, int col) -> Result {
      return [&]<std::size_t... axes>(std::index_sequence<axes...>) {
        return function(extents.index(axes, row, col)...);
      }
      (std::index_sequence_for<Indices...>());
    };
  } else {
    static_assert(sizeof...(Indices) < 8, "it should take an int for each of the array's sides");
    return by_row_and_col<Result, Function, int, Indices...>(extents, function);
  }
}

}  // namespace detail
}  // namespace kata
