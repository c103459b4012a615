// Lesson 8: this sum has no race and no bad index, yet its answer is poor and changes from run to
// run. Make it accurate, as exercise.hpp defines, and make it give the same bits every time.
//
// Budget: the work stays parallel. At least 4 blocks; no thread loads over n/6 floats.
// Check your answer with `kata check 8`; if you are stuck, `kata hint`.

#include <algorithm>

#include "exercise.hpp"

constexpr int block_size = 256;
constexpr int max_blocks = 1024;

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

__global__ void sum_kernel(const float* x, float* result, int n) {
  // TODO: when large terms cancel, a float has too few digits to keep the small ones.
  float sum = 0;
  for (int i = blockIdx.x * block_size + threadIdx.x; i < n; i += gridDim.x * block_size)
    sum += x[i];
  sum = block_sum(sum);
  // TODO: in what order do the blocks get here?
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

void accurate_sum(const float* x, float* result, int n) {
  const int blocks = std::min((n + block_size - 1) / block_size, max_blocks);
  cudaMemset(result, 0, sizeof(float));
  sum_kernel<<<blocks, block_size>>>(x, result, n);
}
