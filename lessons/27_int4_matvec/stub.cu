// Lesson 27: this product is right. It unpacks the matrix into floats, and then multiplies.
//
// Write it as one kernel that unpacks in registers, and loads several words at a time.
//
// Budget: the packed words are loaded once, at least 8 bytes to a lane, and nothing is unpacked
// into memory. Check your answer with `kata check 27`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int warp_size = 32;

/// A block for each row. weights: rows x columns.
__global__ void unpack_kernel(const unsigned* packed, const __nv_bfloat16* scales, float* weights,
                              int columns) {
  for (int c = threadIdx.x; c < columns; c += blockDim.x) {
    const size_t i = size_t{blockIdx.x} * columns + c;
    const int code = packed[i / word_weights] >> 4 * (c % word_weights) & 15;
    weights[i] = (code - 8) * __bfloat162float(scales[i / group_size]);
  }
}

/// A block of one warp for each row.
__global__ void matvec_kernel(const float* weights, const __nv_bfloat16* x, float* y, int columns) {
  float sum = 0.0f;
  for (int c = threadIdx.x; c < columns; c += warp_size)
    sum += weights[size_t{blockIdx.x} * columns + c] * __bfloat162float(x[c]);
  for (int step = warp_size / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

void int4_matvec(const unsigned* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                 float* y, int rows, int columns) {
  // TODO: how many bytes does each four-bit weight cost by the time that it has been used?
  float* weights = nullptr;
  cudaMalloc(&weights, sizeof(float) * rows * columns);
  unpack_kernel<<<rows, 128>>>(packed, scales, weights, columns);
  matvec_kernel<<<rows, warp_size>>>(weights, x, y, columns);
  cudaFree(weights);
}
