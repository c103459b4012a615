/// @file
/// Making and freeing CUDA arrays, and copying to and from them.
#include "simulator/runtime/arrays.hpp"
#include "simulator/runtime/devices.hpp"

using namespace kata::sim::runtime;

namespace {

Place rows_in(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t rows) {
  return place_in_array(array_of(array), {x, y, 0}, {width, rows});
}

/// The older calls count bytes, which run on from one row into the next.
Place bytes_in(cudaArray_const_t array, size_t x, size_t y) { return rows_in(array, x, y, 0, 0); }

Copy rows_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                   size_t rows, cudaMemcpyKind kind) {
  return {rows_in(to, x, y, width, rows), {from, pitch}, {width, rows, 1, true}, kind};
}

Copy rows_from_array(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                     size_t width, size_t rows, cudaMemcpyKind kind) {
  return {{to, pitch}, rows_in(from, x, y, width, rows), {width, rows, 1, true}, kind};
}

MipmappedArray& mipmap_of(cudaMipmappedArray_const_t handle) {
  return resolve<MipmappedArray>(const_cast<cudaMipmappedArray*>(handle));
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width,
                            size_t height, unsigned flags) {
  return api(__func__, [&] {
    required(array) = nullptr;
    give(array, create_array(required(channels), {width, height, 0}, flags));
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                              cudaExtent extent, unsigned flags) {
  return api(__func__, [&] {
    required(array) = nullptr;
    give(array, create_array(required(channels), extent, flags));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* channels, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return api(__func__, [&] {
    required(mipmap) = nullptr;
    give(mipmap, create_mipmapped_array(required(channels), extent, levels, flags));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return api(__func__, [&] {
    const std::vector<CudaArray*>& levels = mipmap_of(mipmap).levels;
    check_argument(level < levels.size(), "level", level);
    give(array, *levels[level]);
  });
}

/// The card accepts a level of a mipmapped array here, although only its owner can free it.
cudaError_t cudaFreeArray(cudaArray_t array) {
  return api(__func__, [&] {
    if (array != nullptr && !array_of(array).is_level) free_array(array_of(array));
    require_healthy_device();
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t handle) {
  return api(__func__, [&] {
    if (handle == nullptr) return;
    MipmappedArray& mipmap = mipmap_of(handle);
    for (CudaArray* level : mipmap.levels) free_array(*level);
    mipmap.destroy();
    require_healthy_device();
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  return api(__func__, [&] {
    const CudaArray& array = array_of(handle);
    if (channels != nullptr) *channels = array.channels;
    if (extent != nullptr) *extent = array.extent;
    if (flags != nullptr) *flags = array.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return api(__func__, [&] { required(channels) = array_of(array).channels; });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t rows, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy(rows_to_array(to, x, y, from, pitch, width, rows, kind), Timing::plain);
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t rows, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return api(__func__, [&] {
    run_copy(rows_to_array(to, x, y, from, pitch, width, rows, kind), Timing::async, stream);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t rows, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy(rows_from_array(to, pitch, from, x, y, width, rows, kind), Timing::plain);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t rows, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return api(__func__, [&] {
    run_copy(rows_from_array(to, pitch, from, x, y, width, rows, kind), Timing::async, stream);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t rows, cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy({rows_in(to, to_x, to_y, width, rows),
              rows_in(from, from_x, from_y, width, rows),
              {width, rows},
              kind},
             Timing::plain);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy({bytes_in(to, x, y), {from}, {bytes}, kind}, Timing::plain);
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&] {
    run_copy({bytes_in(to, x, y), {from}, {bytes}, kind}, Timing::async, stream);
  });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy({{to}, bytes_in(from, x, y), {bytes}, kind}, Timing::plain);
  });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&] {
    run_copy({{to}, bytes_in(from, x, y), {bytes}, kind}, Timing::async, stream);
  });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return api(__func__, [&] {
    run_copy({bytes_in(to, to_x, to_y), bytes_in(from, from_x, from_y), {bytes}, kind},
             Timing::plain);
  });
}

}  // extern "C"
