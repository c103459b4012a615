// Lesson 2, tuned: 16-byte loads, several in flight for each thread, and shuffles for the tree.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 512;
constexpr int quads_per_thread = 4;
constexpr int quads_per_block = block_size * quads_per_thread;

/// The sum of `value` over the warp, in every lane. A shuffle reads another lane's register.
__device__ float warp_sum(float value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

/// a, b: n floats, aligned to 16 bytes. Adds their dot product to *result.
__global__ void __launch_bounds__(block_size)
    dot_kernel(const float* a, const float* b, float* result, int n) {
  __shared__ float warp_sums[block_size / warp_size];
  const int t = threadIdx.x, quads = n / 4;

  // All the loads are issued before the first is needed. __ldg promises that nothing writes
  // this data while the kernel runs.
  float4 x[quads_per_thread] = {}, y[quads_per_thread] = {};
  for (int j = 0; j < quads_per_thread; ++j) {
    const int i = blockIdx.x * quads_per_block + j * block_size + t;
    if (i < quads) {
      x[j] = __ldg(reinterpret_cast<const float4*>(a) + i);
      y[j] = __ldg(reinterpret_cast<const float4*>(b) + i);
    }
  }
  float sum = 0.0f;
  for (int j = 0; j < quads_per_thread; ++j)
    sum += x[j].x * y[j].x + x[j].y * y[j].y + x[j].z * y[j].z + x[j].w * y[j].w;

  const int leftover = 4 * quads + t;  // Up to three elements fill no quad.
  if (blockIdx.x == 0 && leftover < n) sum += a[leftover] * b[leftover];

  sum = warp_sum(sum);
  if (t % warp_size == 0) warp_sums[t / warp_size] = sum;
  __syncthreads();  // The first warp reads every warp's sum.
  if (t >= warp_size) return;
  sum = warp_sum(t < block_size / warp_size ? warp_sums[t] : 0.0f);
  if (t == 0) atomicAdd(result, sum);
}

void dot(const float* a, const float* b, float* result, int n) {
  constexpr int per_block = 4 * quads_per_block;
  cudaMemsetAsync(result, 0, sizeof(float));
  dot_kernel<<<(n + per_block - 1) / per_block, block_size>>>(a, b, result, n);
}
