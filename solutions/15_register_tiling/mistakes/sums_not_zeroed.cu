// expect: uninitialized
// A local array starts as garbage, like any local variable. On a GPU the optimiser may well drop
// the first addition, and so hide the bug.

#include "exercise.hpp"

constexpr int tile = 128;  // A block computes tile x tile outputs,
constexpr int depth = 16;  // taking this many values of k at a time.
constexpr int patch = 8;   // A thread computes patch x patch outputs.
constexpr int side = tile / patch, threads = side * side;
constexpr int quads = tile * depth / 4 / threads;  // The float4s that a thread loads of each slice.

/// Where in the tile the i-th row (or column) of thread t lies. A patch is made of runs of four,
/// so that neighbouring threads read neighbouring float4s.
__device__ int place(int t, int i) { return 4 * t + i / 4 * (4 * side) + i % 4; }

/// Elements (row, col) to (row, col + 3), with zero for any outside. `col` is a multiple of 4.
__device__ float4 load_quad(const float* matrix, int rows, int cols, int row, int col) {
  if (row >= rows || col >= cols) return {};
  const float* from = &matrix[row * cols + col];
  if (cols % 4 == 0) return *reinterpret_cast<const float4*>(from);  // Every row is aligned.
  return {from[0], col + 1 < cols ? from[1] : 0, col + 2 < cols ? from[2] : 0,
          col + 3 < cols ? from[3] : 0};
}

/// a: m x k; b: k x n; c: m x n; all row-major. Launch with side x side threads per block.
__global__ void __launch_bounds__(threads, 2)
    matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  // Both slices have k first, so that a step reads along a row of each. The spare columns spread
  // the stores that transpose a, and keep its rows aligned for 16-byte reads.
  __shared__ __align__(16) float a_slice[depth][tile + 4], b_slice[depth][tile];
  const int x = threadIdx.x, y = threadIdx.y, thread = y * side + x;
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;

  float sums[patch][patch];
  for (int first = 0; first < k; first += depth) {
    // Ask for everything before using any of it, so that the waits for memory overlap.
    float4 from_a[quads], from_b[quads];
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      const int at = 4 * (q * threads + thread);
      from_a[q] = load_quad(a, m, k, top + at / depth, first + at % depth);
      from_b[q] = load_quad(b, k, n, first + at / tile, left + at % tile);
    }
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      const int at = 4 * (q * threads + thread);
      a_slice[at % depth + 0][at / depth] = from_a[q].x;
      a_slice[at % depth + 1][at / depth] = from_a[q].y;
      a_slice[at % depth + 2][at / depth] = from_a[q].z;
      a_slice[at % depth + 3][at / depth] = from_a[q].w;
      *reinterpret_cast<float4*>(&b_slice[at / tile][at % tile]) = from_b[q];
    }
    __syncthreads();  // Below, threads read what others stored.

#pragma unroll
    for (int step = 0; step < depth; ++step) {
      float a_part[patch], b_part[patch];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        a_part[i] = a_slice[step][place(y, i)];
        b_part[i] = b_slice[step][place(x, i)];
      }
#pragma unroll
      for (int i = 0; i < patch; ++i)
#pragma unroll
        for (int j = 0; j < patch; ++j) sums[i][j] += a_part[i] * b_part[j];
    }
    __syncthreads();  // The next round overwrites what others are still reading.
  }

#pragma unroll
  for (int i = 0; i < patch; ++i)
#pragma unroll
    for (int j = 0; j < patch; ++j) {
      const int row = top + place(y, i), col = left + place(x, j);
      if (row < m && col < n) c[row * n + col] = sums[i][j];
    }
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  matmul_kernel<<<grid, dim3(side, side)>>>(a, b, c, m, k, n);
}
