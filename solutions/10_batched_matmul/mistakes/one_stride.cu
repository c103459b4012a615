// expect: out-of-bounds
// It steps through all three arrays by the size of c's matrices. That is right only when they are
// square.

#include "exercise.hpp"

constexpr int block_size = 256;

/// a: count x m x k; b: count x k x n; c: count x m x n.
__global__ void batched_kernel(const float* a, const float* b, float* c, int m, int k, int n,
                               int count) {
  // Threads are numbered as c is laid out, so warps are full however small a matrix is.
  const int element = blockIdx.x * blockDim.x + threadIdx.x;
  const int product = element / (m * n), row = element / n % m, col = element % n;
  if (product >= count) return;

  a += product * m * n;
  b += product * m * n;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
  c[element] = sum;
}

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  const int blocks = (count * m * n + block_size - 1) / block_size;
  batched_kernel<<<blocks, block_size>>>(a, b, c, m, k, n, count);
}
