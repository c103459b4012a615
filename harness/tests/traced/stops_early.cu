// The answer to lesson 2 that docs/students/debugging.md walks through.
#include "exercise.hpp"

constexpr int block_size = 256;

__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  __shared__ float partial[block_size];
  const int t = threadIdx.x;
  const int i = blockIdx.x * block_size + t;
  partial[t] = i < n ? a[i] * b[i] : 0.0f;
  __syncthreads();  // Every product is in place.
  for (int stride = block_size / 2; stride > 1; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();  // The next level reads what this one wrote.
  }
  if (t == 0) atomicAdd(result, partial[0]);
}

void dot(const float* a, const float* b, float* result, int n) {
  cudaMemset(result, 0, sizeof(float));
  dot_kernel<<<(n + block_size - 1) / block_size, block_size>>>(a, b, result, n);
}
