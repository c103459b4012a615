// A block for each row, with 8-byte loads. The codes are used as they are, and 8 times the sum of x
// is taken off afterwards. The warps' sums meet through atomics.

#include "exercise.hpp"

__global__ void multiply(const uint2* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                         float* y, int columns) {
  const size_t start = size_t{blockIdx.x} * columns;
  float sum = 0.0f;
  for (int c = 16 * threadIdx.x; c < columns; c += 16 * blockDim.x) {
    const uint2 words = packed[(start + c) / 16];
    float with_codes = 0.0f, plain = 0.0f;
    for (int k = 0; k < 16; ++k) {
      const float element = x[c + k];
      with_codes += ((k < 8 ? words.x : words.y) >> k % 8 * 4 & 15) * element;
      plain += element;
    }
    sum += (with_codes - 8 * plain) * static_cast<float>(scales[(start + c) / group_size]);
  }
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(&y[blockIdx.x], sum);
}

void int4_matvec(const unsigned* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                 float* y, int rows, int columns) {
  cudaMemset(y, 0, rows * sizeof(float));
  multiply<<<rows, 128>>>(reinterpret_cast<const uint2*>(packed), scales, x, y, columns);
}
