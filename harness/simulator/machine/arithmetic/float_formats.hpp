/// @file
/// The GPU's floating-point formats, held as bits, and exact conversions to and from them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kata::sim {

/// A tf32 is an f32 whose low 13 bits are zero.
enum class FloatFormat : std::uint8_t { f16, bf16, tf32, f32, f64 };

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up };

/// The format of a PTX type, or of its elements: "f16" and "f16x2" both give f16.
std::optional<FloatFormat> find_float_format(std::string_view type);

/// Exact. Bits above the format's width are ignored.
double to_double(FloatFormat format, std::uint64_t bits);

/// Rounds once. Any NaN becomes canonical_nan().
std::uint64_t from_double(FloatFormat format, double value,
                          Rounding rounding = Rounding::nearest_even);

std::uint64_t from_integer(FloatFormat format, bool negative, std::uint64_t magnitude,
                           Rounding rounding);

std::uint64_t sign_bit(FloatFormat format);
/// Every bit but the sign.
std::uint64_t canonical_nan(FloatFormat format);
double largest_finite(FloatFormat format);
/// Turns a subnormal into the zero of its sign, as `.ftz` does.
std::uint64_t flush_subnormal(FloatFormat format, std::uint64_t bits);

/// from_double() under `.ftz`: zero if the value, rounded to the format's full precision, is below
/// the normal range.
std::uint64_t from_double_flushed(FloatFormat format, double value,
                                  Rounding rounding = Rounding::nearest_even);
/// A quiet NaN with the sign of `nan` and as much of its payload as fits.
std::uint64_t from_nan(FloatFormat format, double nan);

/// Clamps to [0, 1], with zero for NaN, as `.sat` does.
template <class Float>
constexpr Float clamp_to_unit(Float value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

inline float half_to_float(std::uint16_t bits) {
  return static_cast<float>(to_double(FloatFormat::f16, bits));
}
inline float bfloat16_to_float(std::uint16_t bits) {
  return static_cast<float>(to_double(FloatFormat::bf16, bits));
}
inline std::uint16_t to_half(double value) {
  return static_cast<std::uint16_t>(from_double(FloatFormat::f16, value));
}
inline std::uint16_t to_bfloat16(double value) {
  return static_cast<std::uint16_t>(from_double(FloatFormat::bf16, value));
}

}  // namespace kata::sim
