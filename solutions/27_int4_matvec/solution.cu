// Lesson 27: a warp for each row. A lane loads 32 weights at once, and unpacks them in registers.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int rows_per_block = 4;
constexpr int chunk_weights = 4 * word_weights;  // In one uint4. They lie within one group.

/// The elements of x that meet one word. The alignment lets one instruction load them.
struct alignas(16) Eight {
  __nv_bfloat16 at[word_weights];
};

/// The sum of (code - 8) * x over one word.
__device__ float word_dot(unsigned word, Eight x) {
  float sum = 0.0f;
  for (int k = 0; k < word_weights; ++k) {
    const int code = word >> 4 * k & 15;
    sum += (code - 8) * __bfloat162float(x.at[k]);
  }
  return sum;
}

/// Launch with warp_size x rows_per_block threads.
__global__ void int4_kernel(const uint4* chunks, const __nv_bfloat16* scales, const Eight* x,
                            float* y, int rows, int columns) {
  const int row = blockIdx.x * rows_per_block + threadIdx.y;
  if (row >= rows) return;
  const int row_chunks = columns / chunk_weights;
  chunks += row * row_chunks;  // Divided first: row * columns does not fit an int.
  scales += row * (columns / group_size);

  float sum = 0.0f;
  for (int i = threadIdx.x; i < row_chunks; i += warp_size) {
    const uint4 chunk = chunks[i];
    const float unscaled = word_dot(chunk.x, x[4 * i]) + word_dot(chunk.y, x[4 * i + 1]) +
                           word_dot(chunk.z, x[4 * i + 2]) + word_dot(chunk.w, x[4 * i + 3]);
    sum += unscaled * __bfloat162float(scales[i * chunk_weights / group_size]);
  }
  for (int step = warp_size / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
  if (threadIdx.x == 0) y[row] = sum;
}

void int4_matvec(const unsigned* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                 float* y, int rows, int columns) {
  int4_kernel<<<(rows + rows_per_block - 1) / rows_per_block, dim3(warp_size, rows_per_block)>>>(
      reinterpret_cast<const uint4*>(packed), scales, reinterpret_cast<const Eight*>(x), y, rows,
      columns);
}
