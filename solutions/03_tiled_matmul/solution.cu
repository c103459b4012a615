// Lesson 3: a block stages square tiles of a and b in shared memory, and reuses them.

#include "exercise.hpp"

constexpr int tile = 32;

/// a: m x k; b: k x n; c: m x n; all row-major. Launch with tile x tile threads per block.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;

  // No thread returns early: one with no element of c still has tile cells to fill.
  float sum = 0.0f;
  for (int start = 0; start < k; start += tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
    b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
    __syncthreads();  // Both tiles are full before anyone reads them.

    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // Everyone has finished reading before the next step overwrites them.
  }

  if (row < m && col < n) c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 block(tile, tile);
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
