// expect: invalid-launch
// The grid's third side looks made for a batch, but it ends at 65,535. With one product more, the
// launch is refused and nothing runs.

#include "exercise.hpp"

__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int product = blockIdx.z, row = threadIdx.y, col = threadIdx.x;
  a += product * m * k;
  b += product * k * n;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[(product * m + row) * n + col] = sum;
}

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  matmul_kernel<<<dim3(1, 1, count), dim3(n, m)>>>(a, b, c, m, k, n);  // <- here
}
