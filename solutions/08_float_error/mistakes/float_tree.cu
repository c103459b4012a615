// expect: wrong-result
// The order is fixed, so the answer is the same every time. It is also wrong every time: a float
// partial sum as large as the large terms has no digits left for the small ones.

#include <algorithm>

#include "exercise.hpp"

constexpr int block_size = 256;
constexpr int max_blocks = 1024;

/// A slot for each block, so that it does not matter which finishes first.
__device__ float block_sums[max_blocks];

/// Returns, to thread 0, the sum of every thread's `value`.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[block_size / 32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(0xffffffff, value, step);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();  // Below, thread 0 reads what the other warps stored.
  if (threadIdx.x == 0)
    for (int warp = 1; warp < block_size / 32; ++warp) value += warp_sums[warp];
  return value;
}

__global__ void sum_kernel(const float* x, int n) {
  float sum = 0;
  for (int i = blockIdx.x * block_size + threadIdx.x; i < n; i += gridDim.x * block_size)
    sum += x[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

/// Launch with one block.
__global__ void finish_kernel(float* result, int blocks) {
  float sum = 0;
  for (int i = threadIdx.x; i < blocks; i += block_size) sum += block_sums[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *result = sum;
}

void accurate_sum(const float* x, float* result, int n) {
  const int blocks = std::min((n + block_size - 1) / block_size, max_blocks);
  sum_kernel<<<blocks, block_size>>>(x, n);
  finish_kernel<<<1, block_size>>>(result, blocks);  // Starts once every block above has ended.
}
