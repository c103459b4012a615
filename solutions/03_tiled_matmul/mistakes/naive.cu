// expect: over-budget
// Lesson 1's answer: right, with two global loads for every multiply-add.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  // x runs along a row, so a warp reads neighbouring elements of b, and shares one of a.
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;  // The last blocks hang over the edges of c.

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
  c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 block(32, 8);
  const dim3 grid((n + block.x - 1) / block.x, (m + block.y - 1) / block.y);  // Rounded up.
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
