// expect: out-of-bounds
// The forum's kernel: one 16 x 16 block, whatever the size, with no blockIdx and no guard. The
// threads outside the matrix read past its end, and store over their neighbours' results.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int col = threadIdx.x;
  const int row = threadIdx.y;

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
  c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  matmul_kernel<<<1, dim3(16, 16)>>>(a, b, c, m, k, n);
}
