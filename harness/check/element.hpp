/// @file
/// The element types of a check's arrays.
#pragma once

#include <bit>
#include <cstdint>

namespace kata {

/// Laid out as `__nv_bfloat16`, whose header is slow to compile.
class Bfloat16 {
 public:
  /// Rounds a finite value to nearest, ties to even.
  explicit Bfloat16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    bits_ = (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator double() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_;
};

/// Laid out as `__half`.
class Half {
 public:
  /// Rounds a finite value to nearest, ties to even.
  explicit Half(double value);
  operator double() const;

 private:
  std::uint16_t bits_;
};

enum class Element { none, float32, float64, int32, uint32, int8, uint8, half, bfloat16 };

template <class T>
inline constexpr Element element_of = Element::none;
template <>
inline constexpr Element element_of<float> = Element::float32;
template <>
inline constexpr Element element_of<double> = Element::float64;
template <>
inline constexpr Element element_of<int> = Element::int32;
template <>
inline constexpr Element element_of<unsigned> = Element::uint32;
template <>
inline constexpr Element element_of<std::int8_t> = Element::int8;
template <>
inline constexpr Element element_of<std::uint8_t> = Element::uint8;
template <>
inline constexpr Element element_of<Half> = Element::half;
template <>
inline constexpr Element element_of<Bfloat16> = Element::bfloat16;

}  // namespace kata
