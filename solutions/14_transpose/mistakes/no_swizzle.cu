// expect: over-budget
// Both global accesses are coalesced, but a warp reads a column of the tile, and all 32 of its
// floats lie in one bank.

#include "exercise.hpp"

constexpr int tile = 32;
constexpr int warps = 8;  // Fewer than the tile has rows, so each thread has 4 loads in flight.

/// in: rows x cols; out: cols x rows; both row-major. Launch with tile x warps threads per block.
__global__ void transpose_kernel(const float* in, float* out, int rows, int cols) {
  __shared__ float staged[tile][tile];
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;

#pragma unroll
  for (int step = 0; step < tile; step += warps) {
    const int r = step + threadIdx.y, c = threadIdx.x;  // A warp lies along a row of `in`.
    if (top + r < rows && left + c < cols) staged[r][c] = in[(top + r) * cols + left + c];
  }
  __syncthreads();  // Below, threads read what other warps staged.
#pragma unroll
  for (int step = 0; step < tile; step += warps) {
    const int r = threadIdx.x, c = step + threadIdx.y;  // A warp lies along a row of `out`.
    if (top + r < rows && left + c < cols)
      out[(left + c) * rows + top + r] = staged[r][c];  // <- here
  }
}

void transpose(const float* in, float* out, int rows, int cols) {
  const dim3 grid((cols + tile - 1) / tile, (rows + tile - 1) / tile);
  transpose_kernel<<<grid, dim3(tile, warps)>>>(in, out, rows, cols);
}
