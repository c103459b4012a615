// No shared memory: each warp adds up with shuffles, and makes one atomic. The grid is sized to
// fill an H100, whatever n is.

#include "exercise.hpp"

constexpr int blocks = 4 * 132;
constexpr int block_size = 512;

__global__ void dot_kernel(const float* a, const float* b, float* result, int n) {
  float sum = 0.0f;
  for (int i = blockIdx.x * block_size + threadIdx.x; i < n; i += blocks * block_size)
    sum += a[i] * b[i];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(result, sum);
}

void dot(const float* a, const float* b, float* result, int n) {
  cudaMemset(result, 0, sizeof(float));
  dot_kernel<<<blocks, block_size>>>(a, b, result, n);
}
