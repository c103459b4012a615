// A swizzle by addition: row r of a flat, dynamically sized tile is rotated by r places. A fixed
// number of one-dimensional blocks walks over the tiles.

#include <algorithm>
#include <cstddef>

#include "exercise.hpp"

namespace {

constexpr int edge = 32, block_size = 128, most_blocks = 2048;

__device__ int slot(int r, int c) { return r * edge + (c + r) % edge; }

__global__ void walk_tiles(const float* source, float* target, int height, int width, int across,
                           int tiles) {
  extern __shared__ float cells[];
  for (int t = blockIdx.x; t < tiles; t += gridDim.x) {
    const int y0 = t / across * edge, x0 = t % across * edge;
    const int tall = min(edge, height - y0), wide = min(edge, width - x0);

    for (int i = threadIdx.x; i < tall * edge; i += blockDim.x) {
      const int r = i / edge, c = i % edge;
      if (c < wide) cells[slot(r, c)] = source[std::size_t(y0 + r) * width + x0 + c];
    }
    __syncthreads();  // The tile is complete.
    for (int i = threadIdx.x; i < wide * edge; i += blockDim.x) {
      const int c = i / edge, r = i % edge;
      if (r < tall) target[std::size_t(x0 + c) * height + y0 + r] = cells[slot(r, c)];
    }
    __syncthreads();  // The tile may be replaced.
  }
}

}  // namespace

void transpose(const float* in, float* out, int rows, int cols) {
  const int across = (cols + edge - 1) / edge, tiles = across * ((rows + edge - 1) / edge);
  walk_tiles<<<std::min(tiles, most_blocks), block_size, edge * edge * sizeof(float)>>>(
      in, out, rows, cols, across, tiles);
}
