// Lesson 2: this dot product is right for n = 2, and for nothing longer.
//
// 1. Repair the kernel, so that one block handles any n up to block_size.
// 2. Make it handle any n, with many blocks.
//
// Budget: several blocks, no thread that does much of the work, and few global atomics.
// Check your answer with `kata check 2`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int block_size = 256;

/// a, b: n floats; result: one float.
__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  __shared__ float partial[block_size];
  const int t = threadIdx.x;

  partial[t] = a[t] * b[t];
  __syncthreads();  // Every product is in place.

  // TODO: what should a thread add at each level, and does its partner always exist?
  for (int stride = 1; stride < n; stride *= 2) {
    if (t % (2 * stride) == 0) partial[t] += a[t + stride] * b[t + stride];
    __syncthreads();  // This level is finished before the next begins.
  }

  if (t == 0) *result = partial[0];
}

void dot(const float* a, const float* b, float* result, int n) {
  // TODO: one block of n threads cannot be the answer for a million elements.
  dot_kernel<<<1, n>>>(a, b, result, n);
}
