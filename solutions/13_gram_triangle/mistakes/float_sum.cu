// expect: wrong-result.single-precision
// The template is in double, but one `float` was left behind, and it limits the result to seven
// digits.

#include "exercise.hpp"

constexpr int tile = 32;

/// The tiles in the first `columns` columns of the triangle: 1 + 2 + ... + columns.
__host__ __device__ int triangle(int columns) { return columns * (columns + 1) / 2; }

/// a: rows x cols; g: cols x cols; both row-major. Launch with tile x tile threads per block.
template <class T>
__global__ void gram_kernel(const T* a, T* g, int rows, int cols) {
  __shared__ T for_i[tile][tile], for_j[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;

  // Blocks count down each column of tiles in turn, so this is triangle() solved for `columns`.
  const int tile_col = static_cast<int>((sqrt(8.0 * blockIdx.x + 1) - 1) / 2);
  const int tile_row = blockIdx.x - triangle(tile_col);
  const int top = tile_row * tile, left = tile_col * tile;

  float sum = 0;
  for (int first = 0; first < rows; first += tile) {
    // Every thread loads, whether or not it has an output. Cells outside `a` hold zero.
    const int row = first + y;
    for_i[y][x] = row < rows && top + x < cols ? a[row * cols + top + x] : 0;
    for_j[y][x] = row < rows && left + x < cols ? a[row * cols + left + x] : 0;
    __syncthreads();  // Below, threads read what others loaded.
    for (int r = 0; r < tile; ++r) sum += for_i[r][y] * for_j[r][x];
    __syncthreads();  // The next round overwrites what others are still reading.
  }

  const int i = top + y, j = left + x;
  if (i <= j && j < cols) g[i * cols + j] = sum;
}

template <class T>
void launch(const T* a, T* g, int rows, int cols) {
  const int tiles = (cols + tile - 1) / tile;
  gram_kernel<<<triangle(tiles), dim3(tile, tile)>>>(a, g, rows, cols);
}

void gram(const float* a, float* g, int rows, int cols) { launch(a, g, rows, cols); }

void gram(const double* a, double* g, int rows, int cols) { launch(a, g, rows, cols); }
