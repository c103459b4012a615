/// @file
/// From the texels that a lookup reads, to the four words that it returns.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/machine/texture/sampler.hpp"

namespace kata::sim::texture {

/// Its channels as they lie in memory, each extended to a word, with the sign if it has one.
using RawTexel = std::array<std::uint32_t, 4>;
/// Red, green, blue and alpha: each a float's bits, or an integer.
using Colour = std::array<std::uint32_t, 4>;

/// The border colour, as near as the texture's format holds it.
RawTexel border_texel(const Texture& texture);

/// Whether a lookup returns one texel's channels as they are.
bool is_verbatim(const Texture& texture);

Colour colour_of(const Texture& texture, const RawTexel& texel);

/// `texels` has one for each tap.
Colour blend(const Texture& texture, const Taps& taps, const RawTexel* texels);

}  // namespace kata::sim::texture
