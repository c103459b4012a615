// Lesson 22: this stencil waits at all the right moments, as long as the box fits in one block.
//
// 1. Make it right: one launch for each step, from one array into another.
// 2. Let each block march through the planes, so that it loads each cell about once.
//
// Budget: at most 2.5 loads of each cell in each step, by several blocks.
// Check your answer with `kata check 22`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int side = 8;  // A block is a cube of threads, one for each cell.

/// Takes u through all the steps, in place.
__global__ void diffuse_kernel(float* u, Box box, int steps) {
  const int x = blockIdx.x * side + threadIdx.x;
  const int y = blockIdx.y * side + threadIdx.y;
  const int z = blockIdx.z * side + threadIdx.z;
  const int row = box.cols, plane = box.rows * box.cols, i = z * plane + y * row + x;
  const bool changes =
      x > 0 && x < box.cols - 1 && y > 0 && y < box.rows - 1 && z > 0 && z < box.planes - 1;

  for (int step = 0; step < steps; ++step) {
    float next = 0.0f;
    if (changes) {
      // TODO: seven loads for each cell. Which of them has a neighbour made already?
      const float around =
          u[i - 1] + u[i + 1] + u[i - row] + u[i + row] + u[i - plane] + u[i + plane];
      next = u[i] + rate * (around - 6 * u[i]);
    }
    __syncthreads();  // TODO: everyone has read the old values. Who is "everyone"?
    if (changes) u[i] = next;
    __syncthreads();
  }
}

int blocks_for(int cells, int per_block) { return (cells + per_block - 1) / per_block; }

void diffuse(const float* in, float* out, float* spare, Box box, int steps) {
  const size_t bytes = sizeof(float) * box.planes * box.rows * box.cols;
  cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice);
  const dim3 grid(blocks_for(box.cols, side), blocks_for(box.rows, side),
                  blocks_for(box.planes, side));
  diffuse_kernel<<<grid, dim3(side, side, side)>>>(out, box, steps);
}
