#include "simulator/machine/arithmetic/byte_floats.hpp"

#include <algorithm>
#include <cmath>

namespace kata::sim {
namespace {

struct ByteLayout {
  int fraction_bits, bias, largest;
};

constexpr int sign = 0x80, nan = 0x7f, e5m2_infinity = 0x7c;

constexpr ByteLayout layout_of(ByteFloat format) {
  return format == ByteFloat::e4m3 ? ByteLayout{3, 7, 0x7e} : ByteLayout{2, 15, 0x7b};
}

}  // namespace

double to_double(ByteFloat format, std::uint64_t bits) {
  const auto [fraction_bits, bias, largest] = layout_of(format);
  const int rest = static_cast<int>(bits & (sign - 1)),
            exponent = std::max(rest >> fraction_bits, 1);
  const double magnitude = rest <= largest ? std::ldexp(rest - ((exponent - 1) << fraction_bits),
                                                        exponent - bias - fraction_bits)
                           : rest == e5m2_infinity ? INFINITY
                                                   : NAN;
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

std::uint8_t from_double(ByteFloat format, double value) {
  if (std::isnan(value)) return nan;
  const auto [fraction_bits, bias, largest] = layout_of(format);
  const double magnitude = std::min(std::abs(value), to_double(format, largest));
  const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
  const auto units =
      static_cast<int>(std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent)));
  return (std::signbit(value) ? sign : 0) | (((exponent + bias - 1) << fraction_bits) + units);
}

}  // namespace kata::sim
