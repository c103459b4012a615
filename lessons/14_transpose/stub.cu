// Lesson 14: transpose a matrix almost as fast as you can copy it.
//
// This kernel is right, but its stores are not coalesced. Turn the data round in a shared tile,
// and avoid bank conflicts with a swizzle instead of padding.
//
// Budget: loads, stores and shared accesses each within 1.25 times the ideal, and no padding.
// Check your answer with `kata check 14`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int tile = 32;

/// in: rows x cols; out: cols x rows; both row-major.
__global__ void transpose_kernel(const float* in, float* out, int rows, int cols) {
  const int row = blockIdx.y * tile + threadIdx.y;
  const int col = blockIdx.x * tile + threadIdx.x;

  // TODO: copy this block's tile of `in` into a shared array of exactly tile x tile floats.
  // TODO: write it to `out` so that each warp stores along a row of `out`.
  // TODO: place the elements in the shared array so that neither step has a bank conflict.
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

void transpose(const float* in, float* out, int rows, int cols) {
  const dim3 grid((cols + tile - 1) / tile, (rows + tile - 1) / tile);
  transpose_kernel<<<grid, dim3(tile, tile)>>>(in, out, rows, cols);
}
