#include "simulator/machine/texture/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace kata::sim::texture {
namespace {

constexpr std::int64_t outside = -1;

/// The texel that an index on one axis comes to.
std::int64_t addressed(std::int64_t index, std::int64_t side, AddressMode mode) {
  if (index >= 0 && index < side) return index;
  if (mode == AddressMode::border) return outside;
  if (mode == AddressMode::clamp) return index < 0 ? 0 : side - 1;
  const std::int64_t period = mode == AddressMode::wrap ? side : 2 * side;
  const std::int64_t phase = (index % period + period) % period;
  return phase < side ? phase : period - 1 - phase;
}

/// A coordinate in texels. The card keeps only so many binary places of a normalized one.
double in_texels(float coordinate, std::uint32_t side, bool normalized) {
  // A float this large is an even number, so it wraps and mirrors as any larger one does.
  constexpr float far = 0x1p31F;
  const double bounded = std::abs(coordinate) < far ? coordinate
                         : std::isnan(coordinate)   ? 0
                                                    : std::copysign(far, coordinate);
  if (!normalized) return bounded;
  const double scale = side <= 8192 ? 0x1p21 : 0x1p22;
  return std::floor(bounded * scale) * (side / scale);
}

/// The two texels around a coordinate on one axis, and the second one's weight.
struct Neighbours {
  std::array<std::int64_t, 2> index{};
  int weight = 0;
};

Neighbours neighbours(double texels, std::uint32_t side, AddressMode mode, bool filters) {
  if (!filters) return {{addressed(static_cast<std::int64_t>(std::floor(texels)), side, mode)}};
  const auto fixed = static_cast<std::int64_t>(std::floor((texels - 0.5) * whole_weight + 0.5));
  const std::int64_t first = fixed >> 8;
  const bool clamped = mode == AddressMode::clamp && (first < 0 || first >= side - 1);
  return {{addressed(first, side, mode), addressed(first + 1, side, mode)},
          clamped ? 0 : static_cast<int>(fixed & (whole_weight - 1))};
}

/// Turns a direction into normalized coordinates on the face that it points at, which it returns.
std::uint32_t project_on_cube(Vector& at) {
  const auto [x, y, z] = at;
  const int axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2
                   : std::abs(y) >= std::abs(x)                      ? 1
                                                                     : 0;
  const bool back = std::signbit(at[axis]);
  const float s = axis == 0 ? (back ? z : -z) : axis == 2 && back ? -x : x;
  const float t = axis == 1 ? (back ? -z : z) : -y;
  const float half_inverse = at[axis] == 0 ? 0 : 0.5F / std::abs(at[axis]);
  at = {s * half_inverse + 0.5F, t * half_inverse + 0.5F};
  return 2 * axis + back;
}

using Cell = std::array<Neighbours, 3>;

Cell cell_around(const Texture& texture, const Image& image, const Lookup& lookup, bool filters) {
  const Geometry& geometry = texture.geometry;
  const std::uint32_t faces = geometry.cube ? 6 : 1;
  Vector at = lookup.at;
  Cell cell;
  if (geometry.layered)
    cell[2].index[0] = std::int64_t{std::min(lookup.layer, image.sides[2] / faces - 1)} * faces;
  if (geometry.cube) cell[2].index[0] += project_on_cube(at);
  const bool normalized = texture.normalized_coordinates || geometry.cube;
  // A plain row is an image of one row, read at its upper edge: a border there shows through.
  const int axes = geometry == Geometry{} ? 2 : geometry.axes;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == axes) break;
    const std::uint32_t side = image.sides[axis];
    cell[axis] = neighbours(in_texels(at[axis], side, normalized), side,
                            texture.address_modes[axis], filters);
  }
  return cell;
}

std::uint64_t corner(const Texture& texture, const Image& image, const Cell& cell, int x, int y,
                     int z) {
  const std::int64_t column = cell[0].index[x], row = cell[1].index[y], slice = cell[2].index[z];
  if (column == outside || row == outside || slice == outside) return 0;
  return image.row_address(row, slice) + column * texture.format.bytes();
}

/// Splits a weight in two whole parts. A tie goes to the second, unless `tie_to_first`.
std::array<int, 2> split(int total, int second_weight, bool tie_to_first = false) {
  const int second = (total * second_weight + whole_weight / 2 - tie_to_first) / whole_weight;
  return {total - second, second};
}

/// The card shares `total` out along z, then x, then y, and rounds each time.
void add_level(const Texture& texture, std::uint32_t level, const Lookup& lookup, int total,
               Taps& taps) {
  const Image& image = texture.levels[level];
  if (!texture.filters) {
    const Cell nearest = cell_around(texture, image, lookup, false);
    taps.all[taps.count++] = {corner(texture, image, nearest, 0, 0, 0), total};
    return;
  }
  const Cell cell = cell_around(texture, image, lookup, true);
  const auto slices = split(total, cell[2].weight);
  for (int z = 0; z < 2; ++z) {
    if (slices[z] == 0) continue;
    const auto columns = split(slices[z], cell[0].weight);
    for (int x = 0; x < 2; ++x) {
      const auto rows = split(columns[x], cell[1].weight, x == 0);
      for (int y = 0; y < 2; ++y)
        if (rows[y] > 0) taps.all[taps.count++] = {corner(texture, image, cell, x, y, z), rows[y]};
    }
  }
}

/// In 256ths of a level.
int chosen_level(const Texture& texture, std::optional<float> asked) {
  const auto fixed = [](float level) {
    return std::isnan(level) ? 0
                             : static_cast<int>(std::clamp(level, -64.0F, 64.0F) * whole_weight);
  };
  const int biased = asked ? fixed(*asked) + fixed(texture.level_bias) : 0;
  const int level =
      std::min(std::max(biased, fixed(texture.least_level)), fixed(texture.greatest_level));
  return std::clamp<int>(level, 0, (texture.level_count - 1) * whole_weight);
}

/// The card's estimate of a vector's length.
float rough_length(Vector vector) {
  for (float& part : vector) part = std::isnan(part) ? 0 : std::abs(part);
  std::sort(vector.begin(), vector.end(), std::greater());
  return vector[0] + vector[1] * 11 / 32 + vector[2] / 4;
}

}  // namespace

bool suits(const Texture& texture, const Geometry& lookup, bool by_index) {
  const auto has_rows_as_layers = [](const Geometry& geometry) {
    return geometry.axes == 1 && geometry.layered;
  };
  const Geometry& own = texture.geometry;
  if (by_index) return texture.is_buffer || has_rows_as_layers(own);
  return !texture.is_buffer && own.cube == lookup.cube && (own.axes == 3) == (lookup.axes == 3) &&
         has_rows_as_layers(own) == has_rows_as_layers(lookup);
}

[[gnu::flatten]] void find_taps(const Texture& texture, const Lookup& lookup, Taps& taps) {
  taps.count = 0;
  const int level = texture.level_count == 1 ? 0 : chosen_level(texture, lookup.level);
  const int coarse = texture.blends_levels ? level % whole_weight : 0;
  const int first = (texture.blends_levels ? level : level + whole_weight / 2) / whole_weight;
  add_level(texture, first, lookup, whole_weight - coarse, taps);
  if (coarse > 0) add_level(texture, first + 1, lookup, coarse, taps);
}

void find_gathered_taps(const Texture& texture, const Lookup& lookup, Taps& taps) {
  const Image& image = texture.levels[0];
  const Cell cell = cell_around(texture, image, lookup, true);
  taps.count = 0;
  for (const auto& [x, y] : {std::pair{0, 1}, {1, 1}, {1, 0}, {0, 0}})
    taps.all[taps.count++] = {corner(texture, image, cell, x, y, 0), whole_weight};
}

float level_of_gradients(const Texture& texture, const Vector& dx, const Vector& dy) {
  // The longest of the pixel's two sides and, scaled to a side, its two diagonals.
  constexpr float diagonal = 11.0F / 16;
  float longest = 0;
  for (const auto& [of_dx, of_dy] :
       {std::pair{1.0F, 0.0F}, {0, 1}, {diagonal, diagonal}, {diagonal, -diagonal}}) {
    Vector step{};
    for (int axis = 0; axis < texture.geometry.axes; ++axis)
      step[axis] =
          (of_dx * dx[axis] + of_dy * dy[axis]) * static_cast<float>(texture.levels[0].sides[axis]);
    longest = std::max(longest, rough_length(step));
  }
  return std::log2(longest) + 0.5F / whole_weight;
}

std::uint64_t indexed_texel(const Texture& texture, std::int32_t index) {
  const Image& image = texture.levels[0];
  if (static_cast<std::uint32_t>(index) >= image.sides[0]) return 0;
  return image.address + std::uint64_t{texture.format.bytes()} * index;
}

std::optional<std::uint64_t> surface_address(const Texture& surface, const SurfacePlace& place,
                                             std::uint32_t bytes) {
  const Image& image = surface.levels[0];
  const auto [byte, row, slice] = place;
  if (byte < 0 || std::uint64_t(byte) + bytes > image.row_pitch ||
      std::uint64_t(row) >= image.sides[1] || std::uint64_t(slice) >= image.sides[2])
    return std::nullopt;
  return image.row_address(row, slice) + byte;
}

SurfacePlace clamp_to_surface(const Texture& surface, SurfacePlace place, std::uint32_t bytes) {
  const Image& image = surface.levels[0];
  const auto last_byte = static_cast<std::int64_t>(image.row_pitch / bytes - 1) * bytes;
  place[0] = std::max<std::int64_t>(std::min(place[0], last_byte), 0);
  for (const int axis : {1, 2})
    place[axis] = std::clamp<std::int64_t>(place[axis], 0, image.sides[axis] - 1);
  return place;
}

}  // namespace kata::sim::texture
