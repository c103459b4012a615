// Lesson 13: compute only the upper triangle of AᵀA, in float and in double.
//
// This kernel tries to save half of the work by sending threads home early. Repair it, then launch
// blocks only for the tiles that touch the triangle.
//
// Budget: at most 70% of the full product's arithmetic, and at most 25% of the blocks idle.
// Check your answer with `kata check 13`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int tile = 32;

/// a: rows x cols; g: cols x cols; both row-major. Launch with tile x tile threads per block.
template <class T>
__global__ void gram_kernel(const T* a, T* g, int rows, int cols) {
  __shared__ T for_i[tile][tile], for_j[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;

  // TODO: find this block's tile from its number in a one-dimensional grid.
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;

  // TODO: a thread with no output still has a job. What is it?
  const int i = top + y, j = left + x;
  if (i > j || j >= cols) return;

  T sum = 0;
  for (int first = 0; first < rows; first += tile) {
    const int row = first + y;
    for_i[y][x] = row < rows && top + x < cols ? a[row * cols + top + x] : 0;
    for_j[y][x] = row < rows && left + x < cols ? a[row * cols + left + x] : 0;
    __syncthreads();  // Below, threads read what others loaded.
    for (int r = 0; r < tile; ++r) sum += for_i[r][y] * for_j[r][x];
    __syncthreads();  // The next round overwrites what others are still reading.
  }
  g[i * cols + j] = sum;
}

template <class T>
void launch(const T* a, T* g, int rows, int cols) {
  const int tiles = (cols + tile - 1) / tile;
  // TODO: launch one block for each tile on or above the diagonal.
  gram_kernel<<<dim3(tiles, tiles), dim3(tile, tile)>>>(a, g, rows, cols);
}

void gram(const float* a, float* g, int rows, int cols) { launch(a, g, rows, cols); }

void gram(const double* a, double* g, int rows, int cols) { launch(a, g, rows, cols); }
