/// @file
/// Which texels a lookup reads, and with what weights. The rules are those measured on an H100.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "simulator/machine/texture/texture.hpp"

namespace kata::sim::texture {

using Vector = std::array<float, 3>;

struct Lookup {
  Vector at{};  ///< Coordinates, or for a cubemap a direction.
  std::uint32_t layer = 0;
  std::optional<float> level;
};

/// Weights are in 256ths.
constexpr int whole_weight = 256;

struct Tap {
  std::uint64_t address;  ///< Zero for the border.
  int weight;
};

/// Two levels of eight texels at most. One without weight is left out, and is never read.
struct Taps {
  std::array<Tap, 16> all;
  int count = 0;
};

/// Whether a lookup of this geometry can read the texture. A card answers any other with zeros.
bool suits(const Texture& texture, const Geometry& lookup, bool by_index);

void find_taps(const Texture& texture, const Lookup& lookup, Taps& taps);

/// The four texels that filtering would blend, anticlockwise from the lower left.
void find_gathered_taps(const Texture& texture, const Lookup& lookup, Taps& taps);

/// The level for a lookup whose coordinates change by `dx` and `dy` from one pixel to the next.
float level_of_gradients(const Texture& texture, const Vector& dx, const Vector& dy);

/// The address of a texel of the first row, or zero if there is none.
std::uint64_t indexed_texel(const Texture& texture, std::int32_t index);

/// The first byte, the row and the slice of an access to a surface.
using SurfacePlace = std::array<std::int64_t, 3>;

/// Empty unless all `bytes` are inside.
std::optional<std::uint64_t> surface_address(const Texture& surface, const SurfacePlace& place,
                                             std::uint32_t bytes);

/// The nearest place at which they are, if there is one.
SurfacePlace clamp_to_surface(const Texture& surface, SurfacePlace place, std::uint32_t bytes);

}  // namespace kata::sim::texture
