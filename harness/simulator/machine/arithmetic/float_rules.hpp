/// @file
/// Where the GPU's floating-point results differ from the host's.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "simulator/machine/arithmetic/int_type.hpp"

namespace kata::sim::arithmetic {

/// `.ftz`.
template <class Float>
Float flushed(Float a) {
  return std::fabs(a) < std::numeric_limits<Float>::min() ? std::copysign(Float{0}, a) : a;
}

inline double quieted(double nan) {
  return std::bit_cast<double>(std::bit_cast<u64>(nan) | u64{1} << 51);
}

/// Single precision has one NaN, whatever the operands were.
template <class... Operands>
float with_gpu_nan(float result, Operands... /*operands*/) {
  return std::isnan(result) ? std::bit_cast<float>(0x7fffffff) : result;
}

/// Double precision passes on a NaN operand: the last of those given here.
template <class... Operands>
double with_gpu_nan(double result, Operands... operands) {
  auto nan = std::bit_cast<double>(0xfff8000000000000);
  ((nan = std::isnan(operands) ? operands : nan), ...);
  return std::isnan(result) ? quieted(nan) : result;
}

/// A number wins against a NaN, and -0 is less than +0.
template <class Float>
Float lesser(Float a, Float b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
template <class Float>
Float greater(Float a, Float b) {
  return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}

}  // namespace kata::sim::arithmetic
