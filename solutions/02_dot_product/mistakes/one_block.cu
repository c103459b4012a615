// expect: over-budget
// Right for any n, but one block runs on one multiprocessor, and the rest of the GPU stands idle.

#include "exercise.hpp"

constexpr int block_size = 256;  // A power of two, so that the tree halves evenly.

/// a, b: n floats. Adds their dot product to *result. Launch with block_size threads per block.
__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  __shared__ float partial[block_size];
  const int t = threadIdx.x;

  // A thread past the end keeps its zero, so the tree below needs no guards.
  float sum = 0.0f;
  for (int i = blockIdx.x * block_size + t; i < n; i += gridDim.x * block_size) sum += a[i] * b[i];
  partial[t] = sum;
  __syncthreads();  // Every thread's sum is in place.

  for (int stride = block_size / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();  // The next level reads what this one wrote.
  }

  if (t == 0) atomicAdd(result, partial[0]);
}

void dot(const float* a, const float* b, float* result, int n) {
  cudaMemset(result, 0, sizeof(float));  // Done before the kernel starts: they share a stream.
  dot_kernel<<<1, block_size>>>(a, b, result, n);
}
