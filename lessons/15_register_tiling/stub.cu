// Lesson 15: give each thread a patch of outputs, kept in registers.
//
// This tiled kernel is right, but it reads two floats from shared memory for every multiply-add.
//
// Budget: at most 2.5 bytes read from shared memory and 0.5 from global memory per multiply-add,
// no sums in local memory, and vector loads from global memory where the rows are aligned.
// Check your answer with `kata check 15`; if you are stuck, `kata hint`.

#include "exercise.hpp"

// TODO: make the tile larger than the block, and choose separately how deep a slice of k is.
constexpr int tile = 16;

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  __shared__ float a_slice[tile][tile], b_slice[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;

  // TODO: keep a patch of sums, 4 x 4 or larger.
  float sum = 0.0f;
  for (int first = 0; first < k; first += tile) {
    // TODO: load the slices a float4 at a time, wherever the address is a multiple of 16 bytes.
    a_slice[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0.0f;
    b_slice[y][x] = first + y < k && col < n ? b[(first + y) * n + col] : 0.0f;
    __syncthreads();  // Below, threads read what others stored.

    // TODO: on each step, read a few values of each slice and multiply every pair of them.
    for (int step = 0; step < tile; ++step) sum += a_slice[y][step] * b_slice[step][x];
    __syncthreads();  // The next round overwrites what others are still reading.
  }

  // TODO: store the patch, guarding each element.
  if (row < m && col < n) c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  matmul_kernel<<<grid, dim3(tile, tile)>>>(a, b, c, m, k, n);
}
