// Lesson 16: warp tiles, and two buffers that asynchronous copies fill in turn.

#include <cuda_pipeline.h>

#include "exercise.hpp"

constexpr int tile = 128, depth = 16, patch = 8, threads = 256;
constexpr int lanes_down = 8, lanes_across = 4;  // So a warp computes 64 x 32 outputs.

/// `depth` values of k, first in both. The spare columns spread the copies that transpose a.
struct alignas(16) Slice {
  float a[depth][tile + 4];
  float b[depth][tile];
};

/// Starts to copy `width` floats, or stores zeros instead.
template <int width>
__device__ void fetch(float* to, const float* from, bool zeros) {
  if (zeros)
    for (int i = 0; i < width; ++i) to[i] = 0.0f;
  else
    __pipeline_memcpy_async(to, from, width * sizeof(float));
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

  // Rows past the end of a, and columns past the end of b, are copied from the last ones. They
  // feed only sums that are never stored.
  const auto start_copy = [&](Slice& slice, int first, bool is_short = false) {
#pragma unroll
    for (int down = 0; down < tile; down += threads / 8) {
      // A warp takes 8 floats, one sector, from each of 4 rows.
      const int row = down + thread / 8;
      const float* from = &a[min(top + row, m - 1) * k + thread % 8] + first;
#pragma unroll
      for (int along = 0; along < depth; along += 8) {
        const int step = along + thread % 8;
        fetch<1>(&slice.a[step][row], from + along, is_short && first + step < 0);
      }
    }
#pragma unroll
    for (int done = 0; done < depth; done += threads * width / tile) {
      const int step = done + thread * width / tile, col = thread * width % tile;
      const float* from = &b[(first + step) * n + min(left + col, n - width)];
      fetch<width>(&slice.b[step][col], from, is_short && first + step < 0);
    }
    __pipeline_commit();
  };

  // The short slice comes first, starting at or before zero, so that all the others are whole.
  const int start = (k - 1) % depth + 1 - depth;
  start_copy(buffers[0], start, true);

  float sums[patch][patch] = {};
  for (int first = start, current = 0; first < k; first += depth, current ^= 1) {
    __pipeline_wait_prior(0);  // This thread's part of the slice has arrived.
    __syncthreads();           // So has everyone's, and nobody still reads the other buffer.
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
        for (int turn = 0; turn < patch; ++turn) {
          const int j = i % 2 == 0 ? turn : patch - 1 - turn;  // Back and forth: see README.md.
          sums[i][j] += a_part[i] * b_part[j];
        }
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
