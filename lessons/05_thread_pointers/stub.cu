// Lesson 5: blur an image by rows, then by columns.
//
// TODO 1: repair row_kernel. Each thread means to point at its own column of the image.
// TODO 2: write column_kernel, loading each pixel from global memory about once.
#include "exercise.hpp"

constexpr int tile = 32;                 // A block writes tile x tile pixels...
constexpr int block_rows = 8;            // ...with tile x block_rows threads, so each writes four.
constexpr int span = tile + 2 * radius;  // A tile's side with the halo at both ends.

__constant__ float weights[taps];

/// Blurs along x. Launch with tile x block_rows threads per block.
__global__ void row_kernel(const float* in, float* out, int width, int height) {
  __shared__ float staged[tile][span];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * tile + tx, top = blockIdx.y * tile;

  __shared__ const float* source;
  if (tx == 0 && ty == 0) source = in;
  __syncthreads();  // `source` is set before anyone moves it.

  // Move to this thread's column, in the tile's first row.
  source += top * width + x;
  out += top * width + x;

  for (int row = ty; row < tile; row += block_rows) {
    for (int dx = -radius; tx + dx < tile + radius; dx += tile) {
      const bool inside = top + row < height && x + dx >= 0 && x + dx < width;
      staged[row][radius + tx + dx] = inside ? source[row * width + dx] : 0.0f;
    }
  }
  __syncthreads();  // Below, threads read pixels that their neighbours staged.

  for (int row = ty; row < tile; row += block_rows) {
    float sum = 0.0f;
    for (int t = 0; t < taps; ++t) sum += weights[t] * staged[row][tx + t];
    if (top + row < height && x < width) out[row * width] = sum;
  }
}

/// Blurs along y. Launch with tile x block_rows threads per block.
__global__ void column_kernel(const float* in, float* out, int width, int height) {
  // TODO: stage the tile with `radius` more rows above and below it, then sum down each column.
}

void blur(const float* image, float* scratch, float* out, int width, int height,
          const float* filter) {
  cudaMemcpyToSymbol(weights, filter, taps * sizeof(float));
  const dim3 block(tile, block_rows);
  const dim3 grid((width + tile - 1) / tile, (height + tile - 1) / tile);
  // Launches on one stream run in order, so the second sees all that the first wrote.
  row_kernel<<<grid, block>>>(image, scratch, width, height);
  column_kernel<<<grid, block>>>(scratch, out, width, height);
}
