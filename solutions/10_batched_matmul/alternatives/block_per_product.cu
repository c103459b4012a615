// A warp-sized block for each product, which stages both matrices in dynamic shared memory.

#include "exercise.hpp"

namespace {

__global__ void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
  extern __shared__ float staged[];
  float* left = staged;
  float* right = staged + m * k;
  const size_t p = blockIdx.x;

  for (int i = threadIdx.x; i < m * k; i += blockDim.x) left[i] = a[p * m * k + i];
  for (int i = threadIdx.x; i < k * n; i += blockDim.x) right[i] = b[p * k * n + i];
  __syncthreads();  // Below, threads read what the others staged.

  for (int out = threadIdx.x; out < m * n; out += blockDim.x) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i) sum = fmaf(left[out / n * k + i], right[i * n + out % n], sum);
    c[p * m * n + out] = sum;
  }
}

}  // namespace

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  multiply<<<count, 32, (m + n) * k * sizeof(float)>>>(a, b, c, m, k, n);
}
