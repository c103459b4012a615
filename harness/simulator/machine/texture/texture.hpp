/// @file
/// What a texture object or a surface object says about its texels.
///
/// As on a card, the description lies in device memory, and the handle is its address. So a kernel
/// reads it like anything else, and a destroyed object is freed memory.
#pragma once

#include <array>
#include <cstdint>

namespace kata::sim::texture {

struct Format {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };
  Kind kind = Kind::floating;
  std::uint8_t channel_bytes = 4, channels = 1;

  [[nodiscard]] std::uint32_t bytes() const { return channel_bytes * channels; }
};

/// How coordinates name a texel.
struct Geometry {
  std::uint8_t axes = 1;  ///< Of one layer, so two for a cubemap's face.
  bool layered = false, cube = false;

  bool operator==(const Geometry&) const = default;
};

/// One level of detail. Its slices are its depth, or its layers and their faces.
struct Image {
  std::uint64_t address = 0;
  std::uint64_t row_pitch = 0;           ///< In bytes.
  std::array<std::uint32_t, 3> sides{};  ///< Width, height and slices; 1 for what it lacks.

  [[nodiscard]] std::uint64_t row_address(std::uint64_t row, std::uint64_t slice) const {
    return address + (slice * sides[1] + row) * row_pitch;
  }
};

enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

struct Texture {
  /// Enough for a side of 32,768.
  static constexpr int most_levels = 16;

  bool is_surface = false;
  bool is_buffer = false;  ///< Linear memory, which only an integer index reads.
  Geometry geometry;
  Format format;

  std::array<AddressMode, 3> address_modes{};
  bool normalized_coordinates = false;
  bool filters = false, blends_levels = false;
  bool reads_fractions = false;  ///< Integers become floats in [0, 1] or [-1, 1].
  bool is_srgb = false;
  std::array<float, 4> border{};
  float level_bias = 0, least_level = 0, greatest_level = 0;

  std::uint32_t level_count = 1;
  std::array<Image, most_levels> levels{};
};

}  // namespace kata::sim::texture
