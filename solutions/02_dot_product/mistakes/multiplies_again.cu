// expect: wrong-result
// A guard cures the read past the end, but each level still adds one fresh product where it
// should add a partial sum. With n = 4, the last product is never counted.

#include "exercise.hpp"

__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  __shared__ float partial[256];
  const int t = threadIdx.x;

  partial[t] = a[t] * b[t];
  __syncthreads();
  for (int stride = 1; stride < n; stride *= 2) {
    if (t % (2 * stride) == 0 && t + stride < n) partial[t] += a[t + stride] * b[t + stride];
    __syncthreads();
  }
  if (t == 0) *result = partial[0];
}

void dot(const float* a, const float* b, float* result, int n) {
  dot_kernel<<<1, n>>>(a, b, result, n);
}
