// A block for each row, and a tree in shared memory. An empty summary is -INFINITY here, which is
// safe because a branch keeps it from being subtracted from itself.

#include <cmath>

#include "exercise.hpp"

constexpr int threads = 128;

__device__ void absorb(float& largest, float& sum, float other_largest, float other_sum) {
  if (other_sum == 0.0f) return;
  if (other_largest > largest) {
    sum = sum * __expf(largest - other_largest) + other_sum;
    largest = other_largest;
  } else {
    sum += other_sum * __expf(other_largest - largest);
  }
}

__global__ void softmax_rows(const float* x, float* y, int columns) {
  __shared__ float largest[threads], sum[threads];
  const size_t start = size_t{blockIdx.x} * columns;
  const int t = threadIdx.x;

  largest[t] = -INFINITY;
  sum[t] = 0.0f;
  for (int c = t; c < columns; c += threads) absorb(largest[t], sum[t], x[start + c], 1.0f);
  __syncthreads();
  for (int stride = threads / 2; stride > 0; stride /= 2) {
    if (t < stride) absorb(largest[t], sum[t], largest[t + stride], sum[t + stride]);
    __syncthreads();
  }
  for (int c = t; c < columns; c += threads)
    y[start + c] = __fdividef(__expf(x[start + c] - largest[0]), sum[0]);
}

void softmax(const float* x, float* y, int rows, int columns) {
  softmax_rows<<<rows, threads>>>(x, y, columns);
}
