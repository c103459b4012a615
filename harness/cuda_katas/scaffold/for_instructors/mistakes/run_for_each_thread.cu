// expect: over-budget
// Right, but neighbouring threads read 32 bytes apart.

#include "exercise.hpp"

constexpr int block_size = 256;

__global__ void scale_kernel(float factor, const float* in, float* out, int n) {
  const int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int i = first; i < min(first + 8, n); ++i) out[i] = factor * in[i];  // <- here
}

void scale(float factor, const float* in, float* out, int n) {
  const int blocks = (n + block_size - 1) / block_size;
  scale_kernel<<<blocks, block_size>>>(factor, in, out, n);
}
