/// @file
/// A use of a texture or a surface that the object itself rules out.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/machine/access.hpp"
#include "simulator/machine/texture/texture.hpp"

namespace kata::sim {

struct TextureFault {
  enum class Kind : std::uint8_t { no_object, destroyed, geometry, outside, misaligned };
  Kind kind = Kind::no_object;
  Step step;  ///< One lane.
  bool of_surface = false;
  const Region* object = nullptr;  ///< Null if the handle names none.

  // Of a lookup that does not suit its texture.
  texture::Geometry geometry;
  bool by_index = false;

  // Of an access to a surface.
  AccessKind access = AccessKind::load;
  std::array<std::int64_t, 3> place{};
  std::uint32_t size = 0;
};

/// The description that a live texture object or surface object holds.
inline const texture::Texture& texture_in(const Region& object) {
  return *reinterpret_cast<const texture::Texture*>(object.data);
}

}  // namespace kata::sim
