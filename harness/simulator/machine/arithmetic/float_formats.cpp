#include "simulator/machine/arithmetic/float_formats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kata::sim {
namespace {

using u64 = std::uint64_t;

struct Layout {
  int exponent_bits, fraction_bits;
  int padding = 0;  ///< Zero bits below the fraction.

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] u64 sign() const { return u64{1} << (exponent_bits + fraction_bits + padding); }
  [[nodiscard]] u64 least_normal() const { return u64{1} << (fraction_bits + padding); }
  [[nodiscard]] u64 infinity() const { return sign() - least_normal(); }
  [[nodiscard]] u64 largest() const { return infinity() - (u64{1} << padding); }
};

Layout layout_of(FloatFormat format) {
  static constexpr Layout layouts[] = {{5, 10}, {8, 7}, {8, 10, 13}, {8, 23}, {11, 52}};
  return layouts[static_cast<int>(format)];
}

/// Whether to round the magnitude up, given what was cut off as a fraction of 2^64.
bool rounds_away(Rounding rounding, bool negative, bool odd, u64 lost) {
  constexpr u64 half = u64{1} << 63;
  switch (rounding) {
    case Rounding::nearest_even:
      return lost > half || (lost == half && odd);

    case Rounding::down:
      return lost != 0 && negative;
    case Rounding::up:
      return lost != 0 && !negative;
    default:
      return false;
  }
}

/// The bits of significand * 2^scale.
u64 encode(const Layout& layout, bool negative, u64 significand, int scale, Rounding rounding) {
  const u64 sign = negative ? layout.sign() : 0;
  if (significand == 0) return sign;

  const int leading_zeros = std::countl_zero(significand);
  significand <<= leading_zeros;
  const int exponent = scale + 63 - leading_zeros + layout.bias();
  const int cut = 63 - layout.fraction_bits + std::max(1 - exponent, 0);
  u64 kept = cut < 64 ? significand >> cut : 0;
  const u64 lost = cut <= 64 ? significand << (64 - cut) : 1;
  kept += rounds_away(rounding, negative, (kept & 1) != 0, lost);

  // The leading one of a normal number, and any carry from rounding, add to the exponent.
  const u64 field = std::clamp(exponent - 1, 0, 2 * layout.bias());
  const u64 magnitude = ((field << layout.fraction_bits) + kept) << layout.padding;
  if (magnitude < layout.infinity()) return sign | magnitude;
  const bool overflows = rounds_away(rounding, negative, true, ~u64{0});
  return sign | (overflows ? layout.infinity() : layout.largest());
}

double from_half(u64 bits) {
  const u64 exponent = bits >> 10 & 31, fraction = bits & 1023;
  const u64 widened = exponent == 31 ? 2047 : exponent - 15 + 1023;
  const double magnitude = exponent == 0 ? static_cast<double>(fraction) * 0x1p-24
                                         : std::bit_cast<double>(widened << 52 | fraction << 42);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double from_single(u64 bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }

}  // namespace

std::optional<FloatFormat> find_float_format(std::string_view type) {
  if (type == "f16" || type == "f16x2") return FloatFormat::f16;
  if (type == "bf16" || type == "bf16x2") return FloatFormat::bf16;
  if (type == "tf32") return FloatFormat::tf32;
  if (type == "f32") return FloatFormat::f32;
  if (type == "f64") return FloatFormat::f64;
  return std::nullopt;
}

double to_double(FloatFormat format, u64 bits) {
  switch (format) {
    case FloatFormat::f16:
      return from_half(bits);
    case FloatFormat::bf16:
      return from_single(bits << 16);
    case FloatFormat::tf32:
      return from_single(bits >> 13 << 13);
    case FloatFormat::f32:
      return from_single(bits);
    default:
      return std::bit_cast<double>(bits);
  }
}

u64 from_double(FloatFormat format, double value, Rounding rounding) {
  if (std::isnan(value)) return canonical_nan(format);
  const Layout layout = layout_of(format);
  const bool negative = std::signbit(value);
  if (std::isinf(value)) return (negative ? layout.sign() : 0) | layout.infinity();

  constexpr u64 leading_one = u64{1} << 52;
  const u64 bits = std::bit_cast<u64>(std::fabs(value));
  const int exponent = static_cast<int>(bits >> 52);
  const u64 significand = exponent == 0 ? bits : bits % leading_one + leading_one;
  return encode(layout, negative, significand, std::max(exponent, 1) - 1023 - 52, rounding);
}

u64 from_double_flushed(FloatFormat format, double value, Rounding rounding) {
  const Layout layout = layout_of(format);
  const u64 twice = from_double(format, 2 * value, rounding);
  const bool is_tiny = (twice & ~layout.sign()) < 2 * layout.least_normal();
  return is_tiny ? twice & layout.sign() : from_double(format, value, rounding);
}

u64 from_nan(FloatFormat format, double nan) {
  const Layout layout = layout_of(format);
  const u64 payload = std::bit_cast<u64>(nan) << 12 >> (64 - layout.fraction_bits);
  const u64 quiet = layout.infinity() | layout.least_normal() / 2;
  return (std::signbit(nan) ? layout.sign() : 0) | quiet | payload << layout.padding;
}

u64 from_integer(FloatFormat format, bool negative, u64 magnitude, Rounding rounding) {
  return encode(layout_of(format), negative, magnitude, 0, rounding);
}

u64 sign_bit(FloatFormat format) { return layout_of(format).sign(); }

u64 canonical_nan(FloatFormat format) {
  const Layout layout = layout_of(format);
  return layout.sign() - (u64{1} << layout.padding);
}

double largest_finite(FloatFormat format) { return to_double(format, layout_of(format).largest()); }

u64 flush_subnormal(FloatFormat format, u64 bits) {
  const Layout layout = layout_of(format);
  return (bits & layout.infinity()) == 0 ? bits & layout.sign() : bits;
}

}  // namespace kata::sim
