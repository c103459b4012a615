// No marching: a block stages a cube and its halo. The faces are copied once, before the steps.

#include <utility>

#include "exercise.hpp"

constexpr int side = 8, staged = side + 2;

__global__ void step_kernel(const float* from, float* to, Box box) {
  __shared__ float cube[staged][staged][staged];
  const int left = blockIdx.x * side, top = blockIdx.y * side, front = blockIdx.z * side;
  const int t = (threadIdx.z * side + threadIdx.y) * side + threadIdx.x;
  for (int cell = t; cell < staged * staged * staged; cell += side * side * side) {
    const int c = cell % staged, r = cell / staged % staged, p = cell / (staged * staged);
    const int x = left + c, y = top + r, z = front + p;
    if (x < box.cols && y < box.rows && z < box.planes)
      cube[p][r][c] = from[(z * box.rows + y) * box.cols + x];
  }
  __syncthreads();

  const int c = threadIdx.x + 1, r = threadIdx.y + 1, p = threadIdx.z + 1;
  const int x = left + c, y = top + r, z = front + p;
  if (x >= box.cols - 1 || y >= box.rows - 1 || z >= box.planes - 1) return;
  to[(z * box.rows + y) * box.cols + x] =
      (1 - 6 * rate) * cube[p][r][c] +
      rate * (cube[p - 1][r][c] + cube[p + 1][r][c] + cube[p][r - 1][c] + cube[p][r + 1][c] +
              cube[p][r][c - 1] + cube[p][r][c + 1]);
}

void diffuse(const float* in, float* out, float* spare, Box box, int steps) {
  const size_t bytes = sizeof(float) * box.planes * box.rows * box.cols;
  cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpy(spare, in, bytes, cudaMemcpyDeviceToDevice);
  if (steps % 2 == 1) std::swap(out, spare);
  const dim3 grid((box.cols + side - 1) / side, (box.rows + side - 1) / side,
                  (box.planes + side - 1) / side);
  for (int step = 0; step < steps; ++step) {
    step_kernel<<<grid, dim3(side, side, side)>>>(out, spare, box);
    std::swap(out, spare);
  }
}
