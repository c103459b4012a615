/// @file
/// Like lesson 11's fused kernel, but for several vectors, and with an atomic for each warp.
/// Lesson 12 is about feeding it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

/// An atomic maximum. Floats of one sign are ordered as their bits are: upwards if positive,
/// downwards if negative.
__device__ inline void raise_to(float* maximum, float value) {
  if (signbit(value))
    atomicMin(reinterpret_cast<unsigned*>(maximum), __float_as_uint(value));
  else
    atomicMax(reinterpret_cast<int*>(maximum), __float_as_int(value));
}

/// Each warp takes a row at a time, for the vector that blockIdx.y chooses.
static __global__ void maxima_kernel(const float* m, const float* w, float* maxima, int rows,
                                     int cols) {
  const int lane = threadIdx.x % 32, warps = blockDim.x / 32;
  const int first = blockIdx.x * warps + threadIdx.x / 32;
  if (first >= rows) return;

  w += std::size_t{blockIdx.y} * cols;
  float best = -INFINITY;
  for (int row = first; row < rows; row += gridDim.x * warps) {
    const float* elements = m + static_cast<std::size_t>(row) * cols;
    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32) sum += elements[col] * w[col];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    best = fmaxf(best, sum);
  }
  if (lane == 0) raise_to(&maxima[blockIdx.y], best);
}

/// Queues on `stream` a kernel that raises each maxima[v] to the largest element of m w[v], unless
/// it is larger already. m: rows x cols; w: vectors x cols. All belong to the current device.
inline void raise_maxima(const float* m, const float* w, float* maxima, int rows, int cols,
                         int vectors, cudaStream_t stream) {
  constexpr int warps = 8;
  const dim3 grid(std::min((rows + warps - 1) / warps, 512), vectors);
  maxima_kernel<<<grid, 32 * warps, 0, stream>>>(m, w, maxima, rows, cols);
}
