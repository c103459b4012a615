// An answer to lesson 1 that takes b's rows to be k long, and prints.
#include <cstdio>

#include "exercise.hpp"

__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[(i * k + col) % (k * n)];
  c[row * n + col] = sum;
  printf("%d %d of %d\n", row, col, n);
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  matmul_kernel<<<dim3((n + 7) / 8, (m + 7) / 8), dim3(8, 8)>>>(a, b, c, m, k, n);
}
