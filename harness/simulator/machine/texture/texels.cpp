#include "simulator/machine/texture/texels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/machine/arithmetic/float_formats.hpp"

namespace kata::sim::texture {
namespace {

using Kind = Format::Kind;

bool is_half(const Format& format) {
  return format.kind == Kind::floating && format.channel_bytes == 2;
}

/// The integer that stands for 1.
int full_scale(const Format& format, int bytes) {
  return (1 << (8 * bytes - (format.kind == Kind::signed_integer))) - 1;
}

bool is_gamma_coded(const Texture& texture, int channel) { return texture.is_srgb && channel < 3; }

/// Of a channel that is read as a float.
double value_of(const Texture& texture, const RawTexel& texel, int channel) {
  const Format& format = texture.format;
  const std::uint32_t word = texel[channel];
  if (format.kind == Kind::floating)
    return format.channel_bytes == 2 ? half_to_float(word) : std::bit_cast<float>(word);
  const double fraction = double(std::int32_t(word)) / full_scale(format, format.channel_bytes);
  if (!is_gamma_coded(texture, channel)) return fraction;
  return fraction <= 0.04045 ? fraction / 12.92 : std::pow((fraction + 0.055) / 1.055, 2.4);
}

float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? value * 0 : value; }

/// A blend is no more exact than its texels: a half, or a fraction of 16 bits.
float rounded_blend(const Texture& texture, double sum) {
  const Format& format = texture.format;
  if (format.kind == Kind::floating) {
    const double past_tie = sum * (1 + 0x1p-48);  // Ties round away from zero.
    return format.channel_bytes == 2 ? half_to_float(to_half(past_tie))
                                     : flushed(static_cast<float>(past_tie));
  }
  const double scale = full_scale(format, 2);
  constexpr double tie = 0.5 + 1e-6;  // `sum` has been through a division.
  return static_cast<float>(std::max(std::floor(sum * scale + tie) / scale, -1.0));
}

}  // namespace

RawTexel border_texel(const Texture& texture) {
  const Format& format = texture.format;
  RawTexel texel{};
  if (texture.is_buffer) return texel;
  for (int channel = 0; channel < format.channels; ++channel) {
    const float value = texture.border[channel];
    const bool is_signed = format.kind == Kind::signed_integer;
    if (is_half(format)) {
      texel[channel] = from_double(FloatFormat::f16, value, Rounding::toward_zero);
    } else if (texture.reads_fractions) {
      const double fraction = std::fmin(std::fmax(value, is_signed ? -1 : 0), 1);
      texel[channel] =
          static_cast<std::int32_t>(fraction * full_scale(format, format.channel_bytes));
    } else {
      const int spare = 32 - 8 * format.channel_bytes;
      const std::uint32_t word = std::bit_cast<std::uint32_t>(value) << spare;
      texel[channel] = is_signed ? std::int32_t(word) >> spare : word >> spare;
    }
  }
  return texel;
}

bool is_verbatim(const Texture& texture) {
  return !(texture.filters || texture.blends_levels || texture.reads_fractions ||
           is_half(texture.format));
}

Colour colour_of(const Texture& texture, const RawTexel& texel) {
  if (!is_half(texture.format) && !texture.reads_fractions) return texel;
  Colour colour{};
  for (int channel = 0; channel < texture.format.channels; ++channel) {
    const auto value = static_cast<float>(value_of(texture, texel, channel));
    colour[channel] =
        std::bit_cast<std::uint32_t>(texture.reads_fractions ? std::max(value, -1.0F) : value);
  }
  return colour;
}

Colour blend(const Texture& texture, const Taps& taps, const RawTexel* texels) {
  if (!texture.filters && !texture.blends_levels) return colour_of(texture, texels[0]);
  Colour colour{};
  for (int channel = 0; channel < texture.format.channels; ++channel) {
    double sum = -0.0;
    for (int tap = 0; tap < taps.count; ++tap)
      sum += value_of(texture, texels[tap], channel) * taps.all[tap].weight;
    colour[channel] = std::bit_cast<std::uint32_t>(rounded_blend(texture, sum / whole_weight));
  }
  return colour;
}

}  // namespace kata::sim::texture
