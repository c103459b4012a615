// Lesson 22: a launch for each step. A block marches a tile through the planes, with the cells
// behind and ahead in registers, and the present plane in shared memory.

#include "exercise.hpp"

constexpr int tile_cols = 32, tile_rows = 8;
constexpr int march = 32;  // Planes for each block.

/// One step. Launch with tile_cols x tile_rows threads per block.
__global__ void step_kernel(const float* from, float* to, Box box) {
  __shared__ float tile[tile_rows + 2][tile_cols + 2];  // With a halo of one cell all round.
  const int c = threadIdx.x + 1, r = threadIdx.y + 1;
  const int x = blockIdx.x * tile_cols + threadIdx.x, y = blockIdx.y * tile_rows + threadIdx.y;
  const int first = blockIdx.z * march, end = min(first + march, box.planes);
  const int row = box.cols, plane = box.rows * box.cols;
  const bool exists = x < box.cols && y < box.rows;
  const bool is_inner = x > 0 && x < box.cols - 1 && y > 0 && y < box.rows - 1;

  int i = first * plane + y * row + x;
  float behind = exists && first > 0 ? from[i - plane] : 0.0f;
  float here = exists ? from[i] : 0.0f;
  for (int z = first; z < end; ++z, i += plane) {
    const float ahead = exists && z < box.planes - 1 ? from[i + plane] : 0.0f;
    const bool changes = is_inner && z > 0 && z < box.planes - 1;

    tile[r][c] = here;
    if (changes) {  // A thread at the tile's edge fetches the neighbour that it alone will need.
      if (c == 1) tile[r][0] = from[i - 1];
      if (c == tile_cols) tile[r][c + 1] = from[i + 1];
      if (r == 1) tile[0][c] = from[i - row];
      if (r == tile_rows) tile[r + 1][c] = from[i + row];
    }
    __syncthreads();  // The plane is in place.

    float next = here;
    if (changes) {
      const float beside = tile[r][c - 1] + tile[r][c + 1] + tile[r - 1][c] + tile[r + 1][c];
      next += rate * (beside + behind + ahead - 6 * here);
    }
    if (exists) to[i] = next;
    __syncthreads();  // The next plane overwrites this one.

    behind = here;
    here = ahead;
  }
}

int blocks_for(int cells, int per_block) { return (cells + per_block - 1) / per_block; }

void diffuse(const float* in, float* out, float* spare, Box box, int steps) {
  const dim3 grid(blocks_for(box.cols, tile_cols), blocks_for(box.rows, tile_rows),
                  blocks_for(box.planes, march));
  const float* from = in;
  for (int left = steps; left > 0; --left) {
    float* to = left % 2 == 1 ? out : spare;  // Counted from the end, so the last step fills `out`.
    step_kernel<<<grid, dim3(tile_cols, tile_rows)>>>(from, to, box);
    from = to;
  }
}
