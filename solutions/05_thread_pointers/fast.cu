// Both passes in one kernel, so the half-blurred image never visits global memory.
// The passes commute, and columns go first: that pass needs no shared memory for its input.
#include "exercise.hpp"

constexpr int threads = 256;
constexpr int tile_height = 32;
constexpr int tile_width = threads - 2 * radius;  // One thread a column, halo included.
constexpr int quads = tile_width / 4;             // The row pass takes four pixels at a time.
static_assert(tile_width % 4 == 0 && radius % 2 == 0, "the row pass reads whole float4s");

/// Passed by value. Kernel arguments live in constant memory, so this saves the separate copy.
struct Filter {
  float weights[taps];
};

using Tile = float[tile_height][threads];

/// Blurs column x downwards from row `top`, into this thread's column of the tile.
__device__ __forceinline__ void blur_column(const float* __restrict__ image, int width, int height,
                                            int x, int top, const Filter& filter, Tile& tile) {
  // Fully unrolled, so `pixels` is registers and its loads are in flight together.
  float pixels[tile_height + 2 * radius];
  const bool column_inside = x >= 0 && x < width;
  image += (top - radius) * width + x;
  if (column_inside && top >= radius && top + tile_height + radius <= height) {
    // Nearly every column is clear of the edges, and needs no guards.
#pragma unroll
    for (int row = 0; row < tile_height + 2 * radius; ++row) pixels[row] = image[row * width];
  } else {
#pragma unroll
    for (int row = 0; row < tile_height + 2 * radius; ++row) {
      const int y = top - radius + row;
      pixels[row] = column_inside && y >= 0 && y < height ? image[row * width] : 0.0f;
    }
  }
#pragma unroll
  for (int row = 0; row < tile_height; ++row) {
    float sum = 0.0f;
#pragma unroll
    for (int t = 0; t < taps; ++t) sum += filter.weights[t] * pixels[row + t];
    tile[row][threadIdx.x] = sum;
  }
}

/// Four neighbouring outputs, from the 20 pixels that start at `window`.
__device__ __forceinline__ float4 blur_quad(const float* window, const Filter& filter) {
  float pixels[4 + 2 * radius];
#pragma unroll
  for (int i = 0; i < 4 + 2 * radius; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(window + i);
    pixels[i] = four.x, pixels[i + 1] = four.y, pixels[i + 2] = four.z, pixels[i + 3] = four.w;
  }
  float4 sum = {};
#pragma unroll
  for (int t = 0; t < taps; ++t) {
    sum.x += filter.weights[t] * pixels[t];
    sum.y += filter.weights[t] * pixels[t + 1];
    sum.z += filter.weights[t] * pixels[t + 2];
    sum.w += filter.weights[t] * pixels[t + 3];
  }
  return sum;
}

__global__ void __launch_bounds__(threads)
    blur_kernel(const float* __restrict__ image, float* __restrict__ out, int width, int height,
                const Filter filter) {
  __shared__ __align__(16) Tile tile;
  const int left = blockIdx.x * tile_width, top = blockIdx.y * tile_height;

  blur_column(image, width, height, left - radius + threadIdx.x, top, filter, tile);
  __syncthreads();  // Below, threads read columns that other warps blurred.

  for (int cell = threadIdx.x; cell < tile_height * quads; cell += threads) {
    const int row = cell / quads, column = cell % quads * 4;
    const int x = left + column, y = top + row;
    if (x >= width || y >= height) continue;
    const float4 sum = blur_quad(&tile[row][column], filter);
    float* target = out + y * width + x;
    if (width % 4 == 0) {  // Every row starts on 16 bytes, and no quad is cut short.
      *reinterpret_cast<float4*>(target) = sum;
    } else {
      target[0] = sum.x;
      if (x + 1 < width) target[1] = sum.y;
      if (x + 2 < width) target[2] = sum.z;
      if (x + 3 < width) target[3] = sum.w;
    }
  }
}

void blur(const float* image, float* /*scratch*/, float* out, int width, int height,
          const float* filter) {
  Filter by_value;
  for (int t = 0; t < taps; ++t) by_value.weights[t] = filter[t];
  const dim3 grid((width + tile_width - 1) / tile_width, (height + tile_height - 1) / tile_height);
  blur_kernel<<<grid, threads>>>(image, out, width, height, by_value);
}
