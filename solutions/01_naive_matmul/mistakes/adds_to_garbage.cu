// expect: uninitialized
// It adds to c, which nobody set to zero. Fresh device memory often holds zeros, so on a GPU
// this tends to pass once and fail when the buffer is used again.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;

  for (int i = 0; i < k; ++i) c[row * n + col] += a[row * k + i] * b[i * n + col];  // <- here
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 block(32, 8);
  const dim3 grid((n + block.x - 1) / block.x, (m + block.y - 1) / block.y);
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
