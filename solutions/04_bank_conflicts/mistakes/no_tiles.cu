// expect: over-budget
// No shared memory, so no bank conflicts. But every product now costs two global loads.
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
  const int i = blockIdx.y * tile + threadIdx.y, j = blockIdx.x * tile + threadIdx.x;
  if (i >= cols || j >= cols) return;
  float sum = 0.0f;
  for (int row = 0; row < rows; ++row)
    sum += row_of(x, x_pitch, row)[i] * row_of(x, x_pitch, row)[j];
  row_of(g, g_pitch, i)[j] = sum;
}

void gram(const float* x, size_t x_pitch, float* g, size_t g_pitch, int rows, int cols) {
  const int tiles = (cols + tile - 1) / tile;
  gram_kernel<<<dim3(tiles, tiles), dim3(tile, tile)>>>(x, x_pitch, g, g_pitch, rows, cols);
}
