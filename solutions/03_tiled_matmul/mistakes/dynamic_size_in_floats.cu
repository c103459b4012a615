// expect: out-of-bounds
// The launch asks for dynamic shared memory in floats. It is counted in bytes, so the kernel gets
// a quarter of what it uses.

#include "exercise.hpp"

namespace {

__device__ float element_or_zero(const float* matrix, int rows, int cols, int row, int col) {
  if (row >= rows || col >= cols) return 0.0f;
  return matrix[row * cols + col];
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
  extern __shared__ float tiles[];
  const int side = blockDim.x, x = threadIdx.x, y = threadIdx.y;
  float* a_tile = tiles;
  float* b_tile = tiles + side * side;
  const int row = blockIdx.y * side + y, col = blockIdx.x * side + x;

  float sum = 0.0f;
  for (int step = 0; step * side < k; ++step) {
    __syncthreads();  // The step before has finished with the tiles.
    a_tile[y * side + x] = element_or_zero(a, m, k, row, step * side + x);
    b_tile[y * side + x] = element_or_zero(b, k, n, step * side + y, col);
    __syncthreads();  // The tiles are full.
    for (int i = 0; i < side; ++i) sum = fmaf(a_tile[y * side + i], b_tile[i * side + x], sum);
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

}  // namespace

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const int side = 16;
  const dim3 grid((n - 1) / side + 1, (m - 1) / side + 1);
  multiply<<<grid, dim3(side, side), 2 * side * side>>>(a, b, c, m, k, n);
}
