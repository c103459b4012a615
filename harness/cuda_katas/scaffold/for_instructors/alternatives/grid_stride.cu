// A fixed grid, which strides over the vector.

#include "exercise.hpp"

constexpr int block_size = 256;

__global__ void scale_kernel(float factor, const float* in, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = factor * in[i];
}

void scale(float factor, const float* in, float* out, int n) {
  const int blocks = 4;
  scale_kernel<<<blocks, block_size>>>(factor, in, out, n);
}
