// Lesson 10: this is correct, but it launches a kernel for each tiny product. Do the whole batch
// in one launch.
//
// Budget: one launch, in which no thread does the work of more than 16 products.
// Check your answer with `kata check 10`; if you are stuck, `kata hint`.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n. Launch one block of n x m threads.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int row = threadIdx.y, col = threadIdx.x;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  // TODO: let the grid do what this loop does.
  for (int p = 0; p < count; ++p)
    matmul_kernel<<<1, dim3(n, m)>>>(a + p * m * k, b + p * k * n, c + p * m * n, m, k, n);
}
