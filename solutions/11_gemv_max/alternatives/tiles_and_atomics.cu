// A thread for each row, fed through a shared tile so that the loads still coalesce. Maxima meet
// in a compare-and-swap loop. Part 1 copies from the pointer that thrust::max_element returns.

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>

#include <cfloat>

#include "exercise.hpp"

namespace {

constexpr int tile = 32;

__device__ void raise_to(float* target, float value) {
  int* bits = reinterpret_cast<int*>(target);
  int seen = __float_as_int(-FLT_MAX);
  while (__int_as_float(seen) < value) {
    const int before = atomicCAS(bits, seen, __float_as_int(value));
    if (before == seen) break;
    seen = before;
  }
}

__device__ void offer(float* best, float value) {
  for (int step = 16; step > 0; step /= 2) value = max(value, __shfl_down_sync(~0u, value, step));
  if (threadIdx.x == 0) raise_to(best, value);
}

template <class T>
__global__ void largest_product(const T* m, const float* w, float* best, int rows, int cols) {
  __shared__ float staged[tile][tile + 1];
  const int t = threadIdx.x, top = blockIdx.x * tile, height = min(tile, rows - top);
  float sum = t < height ? 0.0f : -FLT_MAX;
  for (int left = 0; left < cols; left += tile) {
    const int width = min(tile, cols - left);
    if (t < width)
      for (int r = 0; r < height; ++r) staged[r][t] = m[size_t(top + r) * cols + left + t];
    __syncthreads();  // Each thread now reads a row that all of them staged.
    if (t < height)
      for (int c = 0; c < width; ++c) sum += staged[t][c] * w[left + c];
    __syncthreads();  // The next step overwrites the tile.
  }
  offer(best, sum);
}

template <class Launch>
float find(float* best, int rows, Launch launch) {
  float value = -FLT_MAX;
  cudaMemcpy(best, &value, sizeof value, cudaMemcpyHostToDevice);
  launch((rows + tile - 1) / tile);
  cudaMemcpy(&value, best, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

}  // namespace

float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols) {
  const float one = 1, zero = 0;
  float* y = scratch + 64;
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, rows, cols, &one, w, 1, m, cols, &zero, y, 1);
  float value = 0;
  const float* largest = thrust::max_element(thrust::device, y, y + rows);
  cudaMemcpy(&value, largest, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

float gemv_max_fused(const float* m, const float* w, float* scratch, int rows, int cols) {
  return find(scratch, rows,
              [&](int blocks) { largest_product<<<blocks, tile>>>(m, w, scratch, rows, cols); });
}

float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float* scratch, int rows,
                        int cols) {
  return find(scratch, rows,
              [&](int blocks) { largest_product<<<blocks, tile>>>(m, w, scratch, rows, cols); });
}
