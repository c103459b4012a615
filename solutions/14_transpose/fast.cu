// Lesson 14, tuned: larger tiles, and 16 bytes to an access.

#include "exercise.hpp"

constexpr int tile = 64;
constexpr int quads = tile / 4;  // A quad is four neighbouring floats.

/// Elements (row, col) to (row, col + 3), with zero for any outside. `col` is a multiple of 4.
__device__ float4 load_quad(const float* matrix, int rows, int cols, int row, int col) {
  if (row >= rows || col >= cols) return {};
  const float* from = &matrix[row * cols + col];
  if (cols % 4 == 0) return *reinterpret_cast<const float4*>(from);
  return {from[0], col + 1 < cols ? from[1] : 0, col + 2 < cols ? from[2] : 0,
          col + 3 < cols ? from[3] : 0};
}

/// The reverse of load_quad.
__device__ void store_quad(float* matrix, int rows, int cols, int row, int col, float4 quad) {
  if (row >= rows || col >= cols) return;
  float* to = &matrix[row * cols + col];
  if (cols % 4 == 0) {
    *reinterpret_cast<float4*>(to) = quad;
    return;
  }
  to[0] = quad.x;
  if (col + 1 < cols) to[1] = quad.y;
  if (col + 2 < cols) to[2] = quad.z;
  if (col + 3 < cols) to[3] = quad.w;
}

/// in: rows x cols; out: cols x rows; both row-major. Launch with quads x quads threads per block.
__global__ void transpose_kernel(const float* __restrict__ in, float* __restrict__ out, int rows,
                                 int cols) {
  // The tile as `out` wants it. Quad q of row r is kept at [r][q ^ (r / 4)].
  __shared__ float4 turned[tile][quads];
  const int x = threadIdx.x, y = threadIdx.y;
  const int top = blockIdx.x * tile, left = blockIdx.y * tile;

  // Each thread loads a 4 x 4 patch by rows and stages it by columns.
  float4 patch[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) patch[i] = load_quad(in, rows, cols, top + 4 * y + i, left + 4 * x);
  turned[4 * x + 0][y ^ x] = {patch[0].x, patch[1].x, patch[2].x, patch[3].x};
  turned[4 * x + 1][y ^ x] = {patch[0].y, patch[1].y, patch[2].y, patch[3].y};
  turned[4 * x + 2][y ^ x] = {patch[0].z, patch[1].z, patch[2].z, patch[3].z};
  turned[4 * x + 3][y ^ x] = {patch[0].w, patch[1].w, patch[2].w, patch[3].w};
  __syncthreads();  // Below, threads read what other warps staged.

#pragma unroll
  for (int step = 0; step < tile; step += quads) {
    const int r = step + y;
    store_quad(out, cols, rows, left + r, top + 4 * x, turned[r][x ^ (r / 4)]);
  }
}

void transpose(const float* in, float* out, int rows, int cols) {
  // Blocks start in order of blockIdx.x, so those that run together write long runs of `out`.
  const dim3 grid((rows + tile - 1) / tile, (cols + tile - 1) / tile);
  transpose_kernel<<<grid, dim3(quads, quads)>>>(in, out, rows, cols);
}
