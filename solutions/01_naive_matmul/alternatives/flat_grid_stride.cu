// A one-dimensional grid strides over the elements of c, and each sum runs backwards.

#include <algorithm>
#include <cstddef>

#include "exercise.hpp"

namespace {

struct Matrix {
  const float* data;
  std::size_t width;

  __device__ float operator()(std::size_t row, std::size_t col) const {
    return data[row * width + col];
  }
};

__global__ void multiply(Matrix a, Matrix b, float* c, std::size_t count) {
  const std::size_t stride = gridDim.x * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    const std::size_t row = i / b.width, col = i % b.width;
    float sum = 0.0f;
    for (std::size_t j = a.width; j-- > 0;) sum = fmaf(a(row, j), b(j, col), sum);
    c[i] = sum;
  }
}

}  // namespace

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const std::size_t rows = m, depth = k, cols = n, count = rows * cols;
  const int blocks = std::min<std::size_t>((count + 255) / 256, 4096);
  multiply<<<blocks, 128>>>({a, depth}, {b, cols}, c, count);
  cudaDeviceSynchronize();
}
