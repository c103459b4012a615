// Lesson 4: this kernel is correct, coalesced and tiled, and four times slower than it should be.
//
// TODO: find the shared-memory accesses where a warp's 32 lanes queue at one bank, and remove
//       the queue. Keep the tiles.
#include "exercise.hpp"

constexpr int tile = 32;

/// The start of a row of a pitched matrix. A pitch counts bytes, so the step is taken on a char*.
template <typename T>
__device__ T* row_of(T* matrix, size_t pitch, int row) {
  return (T*)((const char*)matrix + row * pitch);
}

/// Each block computes one tile of g. Launch with tile x tile threads per block.
__global__ void gram_kernel(const float* x, size_t x_pitch, float* g, size_t g_pitch, int rows,
                            int cols) {
  // Transposed tiles: [c][k] holds row k of column c, so a column of x is a row here.
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int first_i = blockIdx.y * tile, first_j = blockIdx.x * tile;

  float sum = 0.0f;
  for (int top = 0; top < rows; top += tile) {
    const int row = top + ty;
    const float* x_row = row_of(x, x_pitch, row);
    left[tx][ty] = row < rows && first_i + tx < cols ? x_row[first_i + tx] : 0.0f;
    right[tx][ty] = row < rows && first_j + tx < cols ? x_row[first_j + tx] : 0.0f;
    __syncthreads();  // Below, threads read what other warps staged.

    for (int k = 0; k < tile; ++k) sum += left[ty][k] * right[tx][k];
    __syncthreads();  // The next round overwrites tiles that slower warps still read.
  }

  const int i = first_i + ty, j = first_j + tx;
  if (i < cols && j < cols) row_of(g, g_pitch, i)[j] = sum;
}

void gram(const float* x, size_t x_pitch, float* g, size_t g_pitch, int rows, int cols) {
  const int tiles = (cols + tile - 1) / tile;
  gram_kernel<<<dim3(tiles, tiles), dim3(tile, tile)>>>(x, x_pitch, g, g_pitch, rows, cols);
}
