// Lesson 21, tuned: a block takes a tile of entries, and searches once for all of them. It puts the
// products in shared memory, and adds up its rows from there.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int block_size = 512;
constexpr int entries_per_thread = 4;
constexpr int longest_for_a_lane = 32;
constexpr int tile_size = block_size * entries_per_thread;

/// Tile k has its entries in the rows from first_rows[k] to first_rows[k + 1], both included.
__device__ int first_rows[(1 << 27) / tile_size + 2];

/// The row that holds entry i: the last one that starts at or before it.
__device__ int row_of(const SparseMatrix& a, int i) {
  int low = 0, high = a.rows;  // Always starts[low] <= i < starts[high].
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (a.starts[middle] <= i)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/// Only the rows at the ends of a tile are shared with others, so only those need clearing.
__global__ void divide_kernel(SparseMatrix a, float* y, int tiles) {
  const int tile = blockIdx.x * block_size + threadIdx.x;
  if (tile > tiles) return;
  const int row = tile == 0 ? 0 : row_of(a, tile * tile_size);
  first_rows[tile] = row;
  y[row] = 0.0f;
}

/// The sum of products[begin] up to products[end]. Each lane of the warp brings its own range.
__device__ float sum_of_range(const float* products, int begin, int end) {
  const int lane = threadIdx.x % warp_size;
  const bool is_long = end - begin > longest_for_a_lane;
  float sum = 0.0f;
  if (!is_long)
    for (int i = begin; i < end; ++i) sum += products[i];

  // The whole warp helps with each long range in turn.
  for (unsigned waiting = __ballot_sync(all_lanes, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1, its_end = __shfl_sync(all_lanes, end, owner);
    float part = 0.0f;
    for (int i = __shfl_sync(all_lanes, begin, owner) + lane; i < its_end; i += warp_size)
      part += products[i];
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      part += __shfl_xor_sync(all_lanes, part, distance);
    if (lane == owner) sum = part;
  }
  return sum;
}

__global__ void __launch_bounds__(block_size)
    matvec_kernel(SparseMatrix a, const float* x, float* y) {
  __shared__ float products[tile_size];
  const int t = threadIdx.x, first = blockIdx.x * tile_size;
  const int first_row = first_rows[blockIdx.x], last_row = first_rows[blockIdx.x + 1];

  // The matrix is read once, and x many times. __ldcs lets the matrix leave the cache first.
  int columns[entries_per_thread];
  float values[entries_per_thread];
#pragma unroll
  for (int j = 0; j < entries_per_thread; ++j) {
    const int i = min(first + j * block_size + t, a.entries - 1);
    columns[j] = __ldcs(a.columns + i);
    values[j] = __ldcs(a.values + i);
  }
#pragma unroll
  for (int j = 0; j < entries_per_thread; ++j)
    products[j * block_size + t] = values[j] * __ldg(x + columns[j]);
  __syncthreads();  // A row's products come from many threads.

  for (int row = first_row + t; row - t % warp_size <= last_row; row += block_size) {
    const bool exists = row <= last_row;
    const int begin = exists ? max(__ldcs(a.starts + row) - first, 0) : 0;
    const int end = exists ? min(__ldcs(a.starts + row + 1) - first, tile_size) : 0;
    const float sum = sum_of_range(products, begin, end);
    if (row == first_row || row == last_row)
      atomicAdd(&y[row], sum);
    else if (exists)
      __stcs(y + row, sum);
  }
}

void sparse_matvec(SparseMatrix a, const float* x, float* y) {
  const int tiles = (a.entries + tile_size - 1) / tile_size;
  divide_kernel<<<tiles / block_size + 1, block_size>>>(a, y, tiles);
  matvec_kernel<<<tiles, block_size>>>(a, x, y);
}
