// expect: over-budget
// The answer is right, but threadIdx.x chooses the row: a warp's loads of a lie a whole row
// apart, in 32 different sectors.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
  c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 block(32, 8);
  const dim3 grid((m + block.x - 1) / block.x, (n + block.y - 1) / block.y);
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
