// Part 1 takes its maximum with the kernel of part 2, and so compiles without Thrust.

#include <algorithm>
#include <cmath>

#include "exercise.hpp"

constexpr int block_size = 256;
constexpr int warps = block_size / 32;
constexpr int max_blocks = 4095;  // With the result, their maxima fit in any scratch.

/// Waits for the kernels, and brings one float to the host.
float fetch(const float* on_device) {
  float value = NAN;
  cudaMemcpy(&value, on_device, sizeof(float), cudaMemcpyDeviceToHost);
  return value;
}

/// Stores the largest of every thread's `value` in `*out`.
__device__ void store_block_max(float value, float* out) {
  __shared__ float warp_maxima[warps];
  for (int step = 16; step > 0; step /= 2)
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, step));
  if (threadIdx.x % 32 == 0) warp_maxima[threadIdx.x / 32] = value;
  __syncthreads();  // Below, thread 0 reads what the other warps stored.
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < warps; ++warp) value = fmaxf(value, warp_maxima[warp]);
    *out = value;
  }
}

/// m: rows x cols. Each warp takes a row at a time; each block leaves one maximum.
template <class Element>
__global__ void gemv_max_kernel(const Element* m, const float* w, float* block_maxima, int rows,
                                int cols) {
  const int lane = threadIdx.x % 32;
  float best = -INFINITY;  // Not zero: every row's result may be negative.
  for (int row = blockIdx.x * warps + threadIdx.x / 32; row < rows; row += gridDim.x * warps) {
    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32)
      sum += static_cast<float>(m[row * cols + col]) * w[col];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    best = fmaxf(best, sum);
  }
  store_block_max(best, &block_maxima[blockIdx.x]);
}

/// Launch with one block.
__global__ void max_kernel(const float* values, float* result, int n) {
  float best = -INFINITY;
  for (int i = threadIdx.x; i < n; i += block_size) best = fmaxf(best, values[i]);
  store_block_max(best, result);
}

template <class Element>
float gemv_max(const Element* m, const float* w, float* scratch, int rows, int cols) {
  const int blocks = std::min((rows + warps - 1) / warps, max_blocks);
  gemv_max_kernel<<<blocks, block_size>>>(m, w, scratch, rows, cols);
  max_kernel<<<1, block_size>>>(scratch, scratch + blocks, blocks);
  return fetch(scratch + blocks);
}

float gemv_max_fused(const float* m, const float* w, float* scratch, int rows, int cols) {
  return gemv_max(m, w, scratch, rows, cols);
}

float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float* scratch, int rows,
                        int cols) {
  return gemv_max(m, w, scratch, rows, cols);
}

float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols) {
  const float one = 1, zero = 0;
  // cuBLAS sees m's transpose, cols x rows, and is asked to transpose it back.
  cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, m, cols, w, 1, &zero, scratch, 1);
  max_kernel<<<1, block_size>>>(scratch, scratch + rows, rows);
  return fetch(scratch + rows);
}
