// Lesson 24: one pass finds a row's maximum and its sum together, and a second writes the row.

#include <cfloat>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int rows_per_block = 4;

/// Stands for some elements: the largest, and the sum of exp(element - largest) over them all.
struct Summary {
  float largest, sum;
};

/// The summary of a's elements and b's together. No argument of expf is positive.
__device__ Summary merge(Summary a, Summary b) {
  const float largest = fmaxf(a.largest, b.largest);
  return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
}

/// x, y: rows x columns. Launch with warp_size x rows_per_block threads: a warp for each row.
__global__ void softmax_kernel(const float* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * rows_per_block + threadIdx.y, lane = threadIdx.x;
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  // No elements yet. Not -INFINITY: two lanes that stayed empty would subtract it from itself.
  Summary seen = {-FLT_MAX, 0.0f};
  for (int c = lane; c < columns; c += warp_size) seen = merge(seen, {x[c], 1.0f});
  for (int step = warp_size / 2; step > 0; step /= 2) {
    const float largest = __shfl_xor_sync(0xffffffff, seen.largest, step);
    seen = merge(seen, {largest, __shfl_xor_sync(0xffffffff, seen.sum, step)});
  }

  for (int c = lane; c < columns; c += warp_size) y[c] = expf(x[c] - seen.largest) / seen.sum;
}

void softmax(const float* x, float* y, int rows, int columns) {
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  softmax_kernel<<<blocks, dim3(warp_size, rows_per_block)>>>(x, y, rows, columns);
}
