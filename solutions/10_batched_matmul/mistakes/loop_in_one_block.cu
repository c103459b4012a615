// expect: over-budget
// One launch, but of one block, which does the products one after another.

#include "exercise.hpp"

/// a: count x m x k; b: count x k x n; c: count x m x n. Launch one block of n x m threads.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n,
                              int count) {
  const int row = threadIdx.y, col = threadIdx.x;
  for (int p = 0; p < count; ++p, a += m * k, b += k * n, c += m * n) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
  }
}

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  matmul_kernel<<<1, dim3(n, m)>>>(a, b, c, m, k, n, count);
}
