// A grid of one size for any matrix, whose warps stride over the rows. Each leaves its largest in
// `scratch`, even if it had no row, and one more warp finds the largest of those.

#include <cmath>

#include "exercise.hpp"

constexpr int blocks = 264, block_warps = 4, warps = blocks * block_warps;

__global__ void largest_kernel(const float* values, int count, float* largest) {
  float best = -INFINITY;
  for (int i = threadIdx.x; i < count; i += 32) best = fmaxf(best, values[i]);
  for (int step = 16; step > 0; step /= 2)
    best = fmaxf(best, __shfl_xor_sync(0xffffffff, best, step));
  if (threadIdx.x == 0) *largest = best;
}

/// `values` has room for one more.
float largest_of(float* values, int count) {
  largest_kernel<<<1, 32>>>(values, count, values + count);
  float largest = 0.0f;
  cudaMemcpy(&largest, values + count, sizeof(float), cudaMemcpyDeviceToHost);
  return largest;
}

float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols) {
  const float one = 1.0f, zero = 0.0f;
  cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, m, cols, w, 1, &zero, scratch, 1);
  return largest_of(scratch, rows);
}

template <class T>
__global__ void rows_kernel(const T* m, const float* w, float* maxima, int rows, int cols) {
  const int lane = threadIdx.x % 32, warp = blockIdx.x * block_warps + threadIdx.x / 32;
  float best = -INFINITY;
  for (int row = warp; row < rows; row += warps) {
    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32)
      sum += static_cast<float>(m[row * cols + col]) * w[col];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    best = fmaxf(best, sum);
  }
  if (lane == 0) maxima[warp] = best;
}

float gemv_max_fused(const float* m, const float* w, float* scratch, int rows, int cols) {
  rows_kernel<<<blocks, 32 * block_warps>>>(m, w, scratch, rows, cols);
  return largest_of(scratch, warps);
}

float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float* scratch, int rows,
                        int cols) {
  rows_kernel<<<blocks, 32 * block_warps>>>(m, w, scratch, rows, cols);
  return largest_of(scratch, warps);
}
