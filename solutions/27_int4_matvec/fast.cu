// Lesson 27, tuned: a thread keeps 32 elements of x in registers for several rows, and turns a code
// into a float without converting it.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int threads = 256;
constexpr int block_rows = 16;
constexpr int chunk_weights = 4 * word_weights;
constexpr unsigned two_to_the_23 = 0x4b000000;  // As a float. Its last bit is worth exactly 1.

/// 16^k times (code k of `word`, less 8), for k up to 3. The code stays where it is in the word,
/// and becomes part of a float's fraction. `exponent` is two_to_the_23.
__device__ float weight_at(unsigned word, int k, unsigned exponent) {
  return __uint_as_float((word & 15u << 4 * k) | exponent) - (0x1p23f + (8 << 4 * k));
}

/// `exponent` is an argument so that it sits in a register: then & and | are one instruction.
__global__ void __launch_bounds__(threads)
    int4_kernel(const uint4* chunks, const __nv_bfloat16* scales, const uint4* x, float* y,
                int rows, int columns, unsigned exponent) {
  __shared__ float partial[block_rows][threads];
  const int t = threadIdx.x, top = blockIdx.x * block_rows, row_chunks = columns / chunk_weights;

  float sum[block_rows] = {};
  for (int i = t; i < row_chunks; i += threads) {
    // Every load is issued before the first is needed. The last row stands in for any past it.
    uint4 chunk[block_rows];
    __nv_bfloat16 scale[block_rows];
#pragma unroll
    for (int r = 0; r < block_rows; ++r) {
      const int index = min(top + r, rows - 1) * row_chunks + i;
      chunk[r] = __ldcs(chunks + index);
      scale[r] = scales[index / (group_size / chunk_weights)];
    }

    float held[4][word_weights];  // Divided by the 16^k that weight_at multiplies by.
#pragma unroll
    for (int w = 0; w < 4; ++w) {
      const uint4 loaded = __ldg(x + 4 * i + w);
      const unsigned pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int k = 0; k < word_weights; ++k) {
        const unsigned bits = k % 2 ? pairs[k / 2] & 0xffff0000 : pairs[k / 2] << 16;
        held[w][k] = __uint_as_float(bits) * (1.0f / (1 << 4 * (k % 4)));
      }
    }

#pragma unroll
    for (int r = 0; r < block_rows; ++r) {
      const unsigned words[] = {chunk[r].x, chunk[r].y, chunk[r].z, chunk[r].w};
      float unscaled = 0.0f;
#pragma unroll
      for (int w = 0; w < 4; ++w)
#pragma unroll
        for (int k = 0; k < word_weights; ++k)
          unscaled += weight_at(words[w] >> k / 4 * 16, k % 4, exponent) * held[w][k];
      sum[r] += unscaled * __bfloat162float(scale[r]);
    }
  }

#pragma unroll
  for (int r = 0; r < block_rows; ++r) partial[r][t] = sum[r];
  __syncthreads();  // Below, a warp adds up what all the threads found for one row.
  for (int r = t / warp_size; r < min(block_rows, rows - top); r += threads / warp_size) {
    float total = 0.0f;
    for (int i = 0; i < threads; i += warp_size) total += partial[r][i + t % warp_size];
    for (int step = warp_size / 2; step > 0; step /= 2)
      total += __shfl_xor_sync(0xffffffff, total, step);
    if (t % warp_size == 0) y[top + r] = total;
  }
}

void int4_matvec(const unsigned* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                 float* y, int rows, int columns) {
  int4_kernel<<<(rows + block_rows - 1) / block_rows, threads>>>(
      reinterpret_cast<const uint4*>(packed), scales, reinterpret_cast<const uint4*>(x), y, rows,
      columns, two_to_the_23);
}
