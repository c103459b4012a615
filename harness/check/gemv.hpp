/// @file
/// The oracle of the lessons that ask for the largest element of a matrix-vector product.
#pragma once

#include <functional>

#include "check/array.hpp"
#include "check/expect.hpp"

namespace kata {

/// The largest element of m w, computed in float, where `w(col)` is an element of the vector. Its
/// limit is that of the element which rounding can move most. T is float or kata::Bfloat16.
template <class T>
Expected largest_of_product(const Array<T>& m, const std::function<double(int col)>& w);

}  // namespace kata
