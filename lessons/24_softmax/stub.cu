// Lesson 24: this softmax is the formula, word for word. It is right until the numbers grow.
//
// 1. Make it right for any finite x, however far from zero.
// 2. Do so without a third pass over the row.
//
// Budget: each element is loaded at most twice, and loads and stores are coalesced.
// Check your answer with `kata check 24`; if you are stuck, `kata hint`.

#include <cfloat>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int rows_per_block = 4;

/// x, y: rows x columns. Launch with warp_size x rows_per_block threads: a warp for each row.
__global__ void softmax_kernel(const float* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * rows_per_block + threadIdx.y, lane = threadIdx.x;
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  // TODO: how large can the argument of expf be before the result is infinite? How small?
  float sum = 0.0f;
  for (int c = lane; c < columns; c += warp_size) sum += expf(x[c]);
  for (int step = warp_size / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);

  for (int c = lane; c < columns; c += warp_size) y[c] = expf(x[c]) / sum;
}

void softmax(const float* x, float* y, int rows, int columns) {
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  softmax_kernel<<<blocks, dim3(warp_size, rows_per_block)>>>(x, y, rows, columns);
}
