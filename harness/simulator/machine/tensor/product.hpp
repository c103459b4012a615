/// @file
/// What `mma` and `wmma.mma` compute.
#pragma once

#include "simulator/machine/tensor/fragment.hpp"

namespace kata::sim::tensor {

struct Product {
  Fragment a, b, c, d;
  bool exclusive_or = false;  ///< Single bits are combined with xor, not multiplied.
  bool saturate = false;
};

/// The bits of an element of D.
std::uint64_t round_sum(double sum, const Element& result, bool saturate);

/// A * B + C. Sums of floats narrower than f64 are kept in a double and rounded once, so they can
/// differ from the hardware's in the last places, which PTX allows.
Matrix multiply(const Product& product, const Matrix& a, const Matrix& b, const Matrix& c);

/// Given matrices that are nonzero where an input is marked, sets all bits of each element of the
/// result that depends on a marked one.
Matrix spread_marks(const Product& product, const Matrix& a, const Matrix& b, const Matrix& c);

}  // namespace kata::sim::tensor
