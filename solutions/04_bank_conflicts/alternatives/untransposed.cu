// No padding: the tiles keep the layout of x, so lanes lie along a row and never share a bank.
// Each thread sums a 2 x 2 patch of outputs, and pitches are turned into strides on the host.
#include "exercise.hpp"

constexpr int side = 32, half_side = side / 2;

__global__ void gram_patches(const float* x, size_t x_stride, float* g, size_t g_stride, int rows,
                             int cols) {
  __shared__ float strips[2][side * side];
  const int id = threadIdx.x, across = id % half_side, down = id / half_side;
  const int origin[2] = {int(blockIdx.y) * side, int(blockIdx.x) * side};
  float patch[2][2] = {};

  for (int top = 0; top < rows; top += side) {
    for (int s = 0; s < 2; ++s) {
      for (int cell = id; cell < side * side; cell += half_side * half_side) {
        const int row = top + cell / side, col = origin[s] + cell % side;
        strips[s][cell] = row < rows && col < cols ? x[row * x_stride + col] : 0.0f;
      }
    }
    __syncthreads();  // The strips are complete.
    for (int k = 0; k < side; ++k)
      for (int a = 0; a < 2; ++a)
        for (int b = 0; b < 2; ++b)
          patch[a][b] += strips[0][k * side + a * half_side + down] *
                         strips[1][k * side + b * half_side + across];
    __syncthreads();  // The strips are free again.
  }

  for (int a = 0; a < 2; ++a) {
    for (int b = 0; b < 2; ++b) {
      const int i = origin[0] + a * half_side + down, j = origin[1] + b * half_side + across;
      if (i < cols && j < cols) g[i * g_stride + j] = patch[a][b];
    }
  }
}

void gram(const float* x, size_t x_pitch, float* g, size_t g_pitch, int rows, int cols) {
  const int blocks = (cols + side - 1) / side;
  gram_patches<<<dim3(blocks, blocks), half_side * half_side>>>(
      x, x_pitch / sizeof(float), g, g_pitch / sizeof(float), rows, cols);
}
