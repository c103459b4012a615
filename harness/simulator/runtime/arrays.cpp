#include "simulator/runtime/arrays.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "simulator/card/target.hpp"
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/devices.hpp"

namespace kata::sim::runtime {
namespace {

std::string listed(std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers)
    text += (text.empty() ? "(" : ", ") + std::to_string(number);
  return text + ")";
}

std::string listed(std::size_t x, std::size_t y, std::size_t z) {
  return listed({std::int64_t(x), std::int64_t(y), std::int64_t(z)});
}

texture::Geometry geometry_of(const cudaExtent& extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const bool layered = (flags & cudaArrayLayered) != 0, cube = (flags & cudaArrayCubemap) != 0;
  const bool deep = depth > 0 && !layered && !cube;
  const texture::Geometry geometry{std::uint8_t(deep ? 3 : height > 0 ? 2 : 1), layered, cube};
  bool valid = width > 0 && (deep ? height > 0 : depth > 0 || !(layered || cube));
  if (cube) valid &= width == height && (layered ? depth % 6 == 0 : depth == 6);
  if ((flags & cudaArrayTextureGather) != 0) valid &= geometry == texture::Geometry{2};
  if (!valid)
    misuse("array-shape")
        .with("extent", listed(width, height, depth))
        .refuse(cudaErrorInvalidValue);
  return geometry;
}

void check_sides(const cudaExtent& extent, const ArrayLimits::Sides& most) {
  if (extent.width <= most[0] && extent.height <= most[1] && extent.depth <= most[2]) return;
  misuse("array-size")
      .with("extent", listed(extent.width, extent.height, extent.depth))
      .with("limit", listed(most[0], most[1], most[2]))
      .refuse(cudaErrorInvalidValue);
}

void check_array_size(const texture::Geometry& geometry, const cudaExtent& extent) {
  const ArrayLimits& limits = target().arrays;
  if (geometry.layered || geometry.cube) return check_sides(extent, limits.layered);
  if (geometry.axes < 3) return check_sides(extent, limits.flat);
  check_sides(extent, extent.depth > limits.deep[2] ? limits.deeper : limits.deep);
}

}  // namespace

texture::Format format_of(const cudaChannelFormatDesc& channels) {
  const auto [x, y, z, w, kind] = channels;
  if (kind > cudaChannelFormatKindNone)
    unsupported("compressed, video and normalized channel formats");
  const bool whole = x == 16 || x == 32 || (x == 8 && kind != cudaChannelFormatKindFloat);
  const int count = y == 0 ? 1 : z == 0 ? 2 : 4;
  const bool alike = y == (count > 1 ? x : 0) && z == (count > 2 ? x : 0) && w == z;
  if (kind == cudaChannelFormatKindNone || !whole || !alike)
    misuse("channel-format")
        .with("bits", listed({x, y, z, w}))
        .refuse(cudaErrorInvalidChannelDescriptor);
  using Kind = texture::Format::Kind;
  const Kind integer =
      kind == cudaChannelFormatKindSigned ? Kind::signed_integer : Kind::unsigned_integer;
  return {kind == cudaChannelFormatKindFloat ? Kind::floating : integer, std::uint8_t(x / 8),
          std::uint8_t(count)};
}

CudaArray& create_array(const cudaChannelFormatDesc& channels, const cudaExtent& extent,
                        unsigned flags) {
  forbid_unless_capture_is_relaxed();
  require_healthy_device();
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) unsupported("sparse arrays");
  constexpr unsigned known = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                             cudaArrayTextureGather | cudaArrayColorAttachment;
  check_argument((flags & ~known) == 0, "flags", flags);
  CudaArray& array = create<CudaArray>();
  array.channels = channels;
  array.extent = extent;
  array.flags = flags;
  array.format = format_of(channels);
  array.geometry = geometry_of(extent, flags);
  check_array_size(array.geometry, extent);

  const auto side = [](std::size_t given) { return std::max<std::uint32_t>(given, 1); };
  texture::Image& image = array.image;
  image.sides = {side(extent.width), side(extent.height), side(extent.depth)};
  image.row_pitch = extent.width * array.format.bytes();
  Region& region =
      allocate(image.row_pitch * image.sides[1] * image.sides[2], Region::Kind::device);
  region.role = Region::Role::cuda_array;
  image.address = region.address;
  return array;
}

MipmappedArray& create_mipmapped_array(const cudaChannelFormatDesc& channels, cudaExtent extent,
                                       unsigned levels, unsigned flags) {
  const bool deep = geometry_of(extent, flags).axes == 3;
  check_sides(extent, target().arrays.mipmapped);
  const std::size_t longest = std::max({extent.width, extent.height, deep ? extent.depth : 0});
  levels = std::clamp<unsigned>(levels, 1, std::bit_width(longest));
  const auto halved = [](std::size_t side) { return side > 1 ? side / 2 : side; };
  MipmappedArray& mipmap = create<MipmappedArray>();
  while (mipmap.levels.size() < levels) {
    mipmap.levels.emplace_back(&create_array(channels, extent, flags))->is_level = true;
    extent = {halved(extent.width), halved(extent.height),
              deep ? halved(extent.depth) : extent.depth};
  }
  return mipmap;
}

void free_array(CudaArray& array) {
  forbid_unless_capture_is_relaxed();
  Region& region = allocation_to_free(reinterpret_cast<void*>(array.image.address), "cudaFree");
  synchronize_device(region.device);
  array.destroy();
  release(region);
}

CudaArray& array_of(cudaArray_const_t handle) {
  return resolve<CudaArray>(const_cast<cudaArray*>(handle));
}

Place place_in_array(const CudaArray& array, const cudaPos& first, const Box& box) {
  const texture::Image& image = array.image;
  const auto fits = [](std::size_t start, std::size_t count, std::size_t side) {
    return start <= side && count <= side - start;
  };
  if (!fits(first.x, box.width, image.row_pitch) || !fits(first.y, box.rows, image.sides[1]) ||
      !fits(first.z, box.slices, image.sides[2])) {
    Mistake("out-of-bounds", "array-copy")
        .with("extent", listed(box.width, box.rows, box.slices))
        .with("position", listed(first.x, first.y, first.z))
        .with("limit", listed(image.row_pitch, image.sides[1], image.sides[2]))
        .at("creation", array.created_at)
        .refuse(cudaErrorInvalidValue);
  }
  return {reinterpret_cast<void*>(image.row_address(first.y, first.z) + first.x), image.row_pitch,
          image.row_pitch * image.sides[1]};
}

}  // namespace kata::sim::runtime
