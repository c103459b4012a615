/// @file
/// CUDA arrays. A card tiles their texels; ours lie row after row, in an allocation of their own.
#pragma once

#include <vector>

#include "simulator/machine/texture/texture.hpp"
#include "simulator/runtime/handles.hpp"
#include "simulator/runtime/transfers.hpp"

namespace kata::sim::runtime {

struct CudaArray : Handle {
  static constexpr const char* noun = "CUDA array";

  cudaChannelFormatDesc channels{};
  cudaExtent extent{};  ///< As the program gave it, with zero for the sides that it lacks.
  unsigned flags = 0;
  texture::Format format;
  texture::Geometry geometry;
  texture::Image image;
  bool is_level = false;  ///< Of a mipmapped array, which owns it.
};

struct MipmappedArray : Handle {
  static constexpr const char* noun = "mipmapped array";

  std::vector<CudaArray*> levels;
};

/// These report a format or a shape that the card would refuse.
texture::Format format_of(const cudaChannelFormatDesc& channels);
CudaArray& create_array(const cudaChannelFormatDesc& channels, const cudaExtent& extent,
                        unsigned flags);
/// It has no more levels than it takes to get down to one texel.
MipmappedArray& create_mipmapped_array(const cudaChannelFormatDesc& channels, cudaExtent extent,
                                       unsigned levels, unsigned flags);

/// Waits for the device, as cudaFree does.
void free_array(CudaArray& array);

CudaArray& array_of(cudaArray_const_t handle);

/// One side of a copy of `box`, whose `first.x` is in bytes. A box that does not fit is reported.
Place place_in_array(const CudaArray& array, const cudaPos& first, const Box& box);

}  // namespace kata::sim::runtime
