// No square root: cut the triangle in two and fit the halves together into a rectangle. Tile row r
// has `tiles - r` tiles and tile row `tiles - 1 - r` has r + 1, so each such pair has tiles + 1.

#include "exercise.hpp"

namespace {

constexpr unsigned side = 16;

template <typename Real>
__global__ void folded(const Real* __restrict__ a, Real* __restrict__ g, unsigned rows,
                       unsigned cols) {
  const unsigned tiles = gridDim.x - 1;
  unsigned tile_row = blockIdx.y, tile_col = blockIdx.y + blockIdx.x;
  if (tile_col >= tiles) {
    tile_row = tiles - 1 - blockIdx.y;
    tile_col -= blockIdx.y + 1;
    // An odd middle row is its own partner. The whole block leaves, so no cell goes missing.
    if (tile_row == blockIdx.y) return;
  }

  __shared__ Real strips[2][side][side];
  const unsigned starts[2] = {tile_row * side, tile_col * side};
  Real dot{};
  for (unsigned done = 0; done < rows; done += side) {
    const unsigned depth = min(side, rows - done);
    for (int s = 0; s < 2; ++s) {
      if (threadIdx.y < depth && starts[s] + threadIdx.x < cols)
        strips[s][threadIdx.y][threadIdx.x] =
            a[(done + threadIdx.y) * cols + starts[s] + threadIdx.x];
    }
    __syncthreads();  // The strips are complete.
    // Columns outside `a` were not loaded, but only threads that store nothing use them.
    for (unsigned r = 0; r < depth; ++r)
      dot = fma(strips[0][r][threadIdx.y], strips[1][r][threadIdx.x], dot);
    __syncthreads();  // The strips may be replaced.
  }

  const unsigned i = starts[0] + threadIdx.y, j = starts[1] + threadIdx.x;
  if (j < cols && i <= j) g[i * cols + j] = dot;
}

dim3 rectangle(int cols) {
  const unsigned tiles = (cols + side - 1) / side;
  return {tiles + 1, (tiles + 1) / 2};
}

}  // namespace

void gram(const float* a, float* g, int rows, int cols) {
  folded<<<rectangle(cols), dim3(side, side)>>>(a, g, rows, cols);
}

void gram(const double* a, double* g, int rows, int cols) {
  folded<<<rectangle(cols), dim3(side, side)>>>(a, g, rows, cols);
}
