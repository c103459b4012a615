// expect: over-budget
// Right, and short, but all n additions queue up at one address.

#include "exercise.hpp"

__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(result, a[i] * b[i]);  // <- here
}

void dot(const float* a, const float* b, float* result, int n) {
  cudaMemset(result, 0, sizeof(float));
  dot_kernel<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
