/// @file
/// Texture objects and surface objects.
#include <algorithm>
#include <cstring>
#include <map>

#include "simulator/card/target.hpp"
#include "simulator/runtime/arrays.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/spans.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;
using texture::Texture;

namespace {

struct ImageObject : Handle {
  cudaResourceDesc resource{};
  Region* description = nullptr;  ///< Its Texture, whose address is the program's handle.
};

struct TextureObject : ImageObject {
  static constexpr const char* noun = "texture object";

  cudaTextureDesc reading{};
};

struct SurfaceObject : ImageObject {
  static constexpr const char* noun = "surface object";
};

struct ImageObjects : std::map<unsigned long long, ImageObject*> {};

template <typename Object>
Object& image_object(unsigned long long handle) {
  const auto found = global<ImageObjects>().find(handle);
  return resolve<Object>(found == global<ImageObjects>().end() ? nullptr : found->second,
                         cudaErrorInvalidValue);
}

unsigned long long publish(ImageObject& object, const cudaResourceDesc& resource,
                           const Texture& texture) {
  require_healthy_device();
  Region& region = simulator().memory().allocate(sizeof texture);
  region.role = texture.is_surface ? Region::Role::surface_object : Region::Role::texture_object;
  region.device = this_thread().device;
  region.allocated_at = object.created_at;
  const Span span = locate("object", {region.address, region.size});
  std::memcpy(span.data, &texture, sizeof texture);
  set_state(span, byte_defined);
  object.resource = resource;
  object.description = &region;
  global<ImageObjects>()[region.address] = &object;
  return region.address;
}

/// The call waits for nothing, so it races with a kernel that the host has not waited for.
void withdraw(ImageObject& object) {
  Region& region = *object.description;
  const OperationPtr now = next_operation(this_call().name(), spare_lane({}), {});
  touch(now, locate("object", {region.address, region.size}), true);
  host_waits_for(now->after);
  object.destroy();
  region.freed_at = object.destroyed_at;
  simulator().release(region);
}

Texture of_array(const CudaArray& array) {
  return {.geometry = array.geometry, .format = array.format, .levels = {array.image}};
}

void check_multiple(const char* argument, std::uint64_t value, std::size_t alignment) {
  if (value % alignment == 0) return;
  Mistake("misaligned", "texture-memory")
      .with("argument", argument)
      .with("alignment", alignment)
      .refuse(cudaErrorInvalidValue);
}

/// The card does not ask what lies there. A kernel's read of a texel that is not memory is found.
Texture of_memory(const void* pointer, const texture::Format& format, const texture::Image& image) {
  if (pointer == nullptr) locate("devPtr", {});
  check_multiple("devPtr", address_of(pointer), target().pitch_alignment);
  return {.format = format,
          .levels = {texture::Image{address_of(pointer), image.row_pitch, image.sides}}};
}

Texture of_linear(const decltype(cudaResourceDesc::res.linear)& linear) {
  const texture::Format format = format_of(linear.desc);
  const size_t count = linear.sizeInBytes / format.bytes();
  check_argument(count <= target().arrays.linear, "sizeInBytes", linear.sizeInBytes);
  Texture texture = of_memory(linear.devPtr, format, {.sides = {std::uint32_t(count), 1, 1}});
  texture.is_buffer = true;
  return texture;
}

Texture of_pitched(const decltype(cudaResourceDesc::res.pitch2D)& pitched) {
  const auto [widest, highest, greatest_pitch] = target().arrays.pitched;
  check_argument(pitched.width <= widest, "width", pitched.width);
  check_argument(pitched.height <= highest, "height", pitched.height);
  check_argument(pitched.pitchInBytes <= greatest_pitch, "pitchInBytes", pitched.pitchInBytes);
  check_multiple("pitchInBytes", pitched.pitchInBytes, target().texture_pitch_alignment);
  const auto side = [](size_t given) { return std::max<std::uint32_t>(given, 1); };
  Texture texture =
      of_memory(pitched.devPtr, format_of(pitched.desc),
                {0, pitched.pitchInBytes, {side(pitched.width), side(pitched.height), 1}});
  texture.geometry.axes = 2;
  return texture;
}

Texture of_resource(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray)
    return of_array(array_of(resource.res.array.array));
  if (resource.resType == cudaResourceTypeLinear) return of_linear(resource.res.linear);
  if (resource.resType == cudaResourceTypePitch2D) return of_pitched(resource.res.pitch2D);
  check_argument(resource.resType == cudaResourceTypeMipmappedArray, "resType", resource.resType);
  const std::vector<CudaArray*>& levels =
      resolve<MipmappedArray>(resource.res.mipmap.mipmap).levels;
  Texture texture = of_array(*levels.front());
  texture.normalized_coordinates = true;
  texture.level_count = levels.size();
  for (size_t level = 0; level < levels.size(); ++level)
    texture.levels[level] = levels[level]->image;
  return texture;
}

void set_addressing(Texture& texture, const cudaTextureDesc& reading) {
  using texture::AddressMode;
  static_assert(int(AddressMode::mirror) == cudaAddressModeMirror &&
                int(AddressMode::border) == cudaAddressModeBorder);
  texture.normalized_coordinates |= reading.normalizedCoords != 0;
  const bool repeats = reading.normalizedCoords != 0 || texture.geometry.cube;
  for (int axis = 0; axis < 3; ++axis) {
    const auto asked = static_cast<unsigned>(reading.addressMode[axis]);
    check_argument(asked <= cudaAddressModeBorder, "addressMode", asked);
    const bool holds = (repeats || asked == cudaAddressModeBorder) && reading.seamlessCubemap == 0;
    texture.address_modes[axis] = holds ? static_cast<AddressMode>(asked) : AddressMode::clamp;
  }
  std::copy_n(reading.borderColor, 4, texture.border.begin());
}

void set_filtering(Texture& texture, const cudaTextureDesc& reading) {
  const bool integers = texture.format.kind != texture::Format::Kind::floating;
  texture.reads_fractions = reading.readMode == cudaReadModeNormalizedFloat;
  if (texture.reads_fractions && (!integers || texture.format.channel_bytes > 2))
    misuse("texture-fractions").refuse(cudaErrorInvalidNormSetting);
  const bool linear = reading.filterMode == cudaFilterModeLinear;
  const bool has_floats = !integers || texture.reads_fractions;
  if (linear && !has_floats) misuse("texture-filter").refuse(cudaErrorInvalidFilterSetting);
  texture.filters = linear && !texture.is_buffer;
  texture.is_srgb = reading.sRGB != 0 && texture.reads_fractions &&
                    texture.format.channel_bytes == 1 &&
                    texture.format.kind == texture::Format::Kind::unsigned_integer;
  if (texture.filters && reading.seamlessCubemap != 0)
    unsupported("filtering across a cubemap's seams");

  if (texture.level_count == 1) return;
  texture.blends_levels = reading.mipmapFilterMode == cudaFilterModeLinear && has_floats;
  texture.level_bias = reading.mipmapLevelBias;
  texture.least_level = reading.minMipmapLevelClamp;
  texture.greatest_level = reading.maxMipmapLevelClamp;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading,
                                    const cudaResourceViewDesc* view) {
  return api(__func__, [&] {
    if (view != nullptr) unsupported("resource views");
    Texture texture = of_resource(required(resource));
    set_addressing(texture, required(reading));
    set_filtering(texture, *reading);
    TextureObject& object = create<TextureObject>();
    object.reading = *reading;
    required(handle) = publish(object, *resource, texture);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  return api(__func__, [&] {
    check_argument(required(resource).resType == cudaResourceTypeArray, "resType",
                   resource->resType);
    const CudaArray& array = array_of(resource->res.array.array);
    if ((array.flags & cudaArraySurfaceLoadStore) == 0)
      misuse("surface-flag").at("creation", array.created_at).as_warning().report();
    Texture surface = of_array(array);
    surface.is_surface = true;
    required(handle) = publish(create<SurfaceObject>(), *resource, surface);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return api(__func__, [&] {
    if (handle != 0) withdraw(image_object<TextureObject>(handle));
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return api(__func__, [&] {
    if (handle != 0) withdraw(image_object<SurfaceObject>(handle));
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t handle) {
  return api(__func__, [&] { required(resource) = image_object<TextureObject>(handle).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* reading, cudaTextureObject_t handle) {
  return api(__func__, [&] { required(reading) = image_object<TextureObject>(handle).reading; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t handle) {
  return api(__func__, [&] { required(resource) = image_object<SurfaceObject>(handle).resource; });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width,
                                                 const cudaChannelFormatDesc* channels,
                                                 int ordinal) {
  return api(__func__, [&] {
    device(ordinal);
    format_of(required(channels));
    required(width) = target().arrays.linear;
  });
}

}  // extern "C"
