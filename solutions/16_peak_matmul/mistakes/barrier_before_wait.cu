// expect: race
// A wait covers only the thread's own copies. With the barrier first, a thread goes on as soon as
// its own have arrived, and reads cells that other threads' copies have yet to fill.

#include <cuda_pipeline.h>

#include "exercise.hpp"

constexpr int tile = 128, depth = 16, patch = 8, threads = 256;
constexpr int lanes_down = 8, lanes_across = 4;  // So a warp computes 64 x 32 outputs.

/// `depth` values of k, first in both. The spare columns spread the copies that transpose a.
struct alignas(16) Slice {
  float a[depth][tile + 4];
  float b[depth][tile];
};

/// Starts to copy `width` floats from (row, col) of a matrix, or zeroes them if that is outside.
template <int width>
__device__ void fetch(float* to, const float* matrix, int rows, int cols, int row, int col) {
  if (row < rows && col < cols)
    __pipeline_memcpy_async(to, &matrix[row * cols + col], width * sizeof(float));
  else
    for (int i = 0; i < width; ++i) to[i] = 0.0f;
}

/// a: m x k; b: k x n; c: m x n; all row-major. n is a multiple of `width`.
template <int width>
__global__ void __launch_bounds__(threads, 2)
    matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  __shared__ Slice buffers[2];
  const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;

  // Lanes L and L ^ 2 share their rows, and lanes L and L ^ 1 their columns.
  const int y = warp / 4 * (lanes_down * patch) + 4 * (lane / 8 * 2 + lane % 2);
  const int x = warp % 4 * (lanes_across * patch) + 4 * (lane / 2 % 4);
  const auto row_of = [y](int i) { return y + i / 4 * (4 * lanes_down) + i % 4; };
  const auto col_of = [x](int j) { return x + j / 4 * (4 * lanes_across) + j % 4; };

  const auto start_copy = [&](Slice& slice, int first) {
  // A warp takes 8 floats, one sector, from each of 4 rows of a.
#pragma unroll
    for (int down = 0; down < tile; down += threads / 8)
#pragma unroll
      for (int along = 0; along < depth; along += 8) {
        const int row = down + thread / 8, step = along + thread % 8;
        fetch<1>(&slice.a[step][row], a, m, k, top + row, first + step);
      }
#pragma unroll
    for (int done = 0; done < depth; done += threads * width / tile) {
      const int step = done + thread * width / tile, col = thread * width % tile;
      fetch<width>(&slice.b[step][col], b, k, n, first + step, left + col);
    }
    __pipeline_commit();
  };

  float sums[patch][patch] = {};
  start_copy(buffers[0], 0);
  for (int first = 0, current = 0; first < k; first += depth, current ^= 1) {
    __syncthreads();
    __pipeline_wait_prior(0);
    if (first + depth < k) start_copy(buffers[current ^ 1], first + depth);

#pragma unroll
    for (int step = 0; step < depth; ++step) {
      float a_part[patch], b_part[patch];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        a_part[i] = buffers[current].a[step][row_of(i)];
        b_part[i] = buffers[current].b[step][col_of(i)];
      }
#pragma unroll
      for (int i = 0; i < patch; ++i)
#pragma unroll
        for (int j = 0; j < patch; ++j) sums[i][j] += a_part[i] * b_part[j];
    }
  }

#pragma unroll
  for (int i = 0; i < patch; ++i)
#pragma unroll
    for (int j = 0; j < patch; ++j) {
      const int row = top + row_of(i), col = left + col_of(j);
      if (row < m && col < n) c[row * n + col] = sums[i][j];
    }
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  const auto kernel = n % 4 == 0 ? matmul_kernel<4> : matmul_kernel<1>;
  kernel<<<grid, threads>>>(a, b, c, m, k, n);
}
