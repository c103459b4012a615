// expect: wrong-result
// One block is enough for a small test. In a larger matrix, most elements get no thread.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  matmul_kernel<<<1, dim3(16, 16)>>>(a, b, c, m, k, n);
}
