// Lesson ${number}: one thread for each element.

#include "exercise.hpp"

constexpr int block_size = 256;

__global__ void scale_kernel(float factor, const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}

void scale(float factor, const float* in, float* out, int n) {
  const int blocks = (n + block_size - 1) / block_size;
  scale_kernel<<<blocks, block_size>>>(factor, in, out, n);
}
