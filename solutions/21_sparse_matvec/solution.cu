// Lesson 21: a thread for each entry. Lanes of one row add up their products, and the last of them
// adds that to y.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int block_size = 256;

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

/// x, y: a.rows floats. Adds a x to y. Launch with a thread for each entry.
__global__ void matvec_kernel(SparseMatrix a, const float* x, float* y) {
  const int i = blockIdx.x * block_size + threadIdx.x, lane = threadIdx.x % warp_size;

  // A spare thread stays for the shuffles, in a row that does not exist.
  const int row = i < a.entries ? row_of(a, i) : -1;
  float sum = i < a.entries ? a.values[i] * x[a.columns[i]] : 0.0f;

  // A segmented scan: as in lesson 18, but nothing is added across the start of a row.
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const float their_sum = __shfl_up_sync(all_lanes, sum, distance);
    const int their_row = __shfl_up_sync(all_lanes, row, distance);
    if (lane >= distance && their_row == row) sum += their_sum;
  }

  const int next_row = __shfl_down_sync(all_lanes, row, 1);
  const bool is_last = lane == warp_size - 1 || next_row != row;
  if (is_last && row >= 0) atomicAdd(&y[row], sum);  // Other warps may have more of this row.
}

void sparse_matvec(SparseMatrix a, const float* x, float* y) {
  cudaMemset(y, 0, a.rows * sizeof(float));
  const int blocks = (a.entries + block_size - 1) / block_size;
  matvec_kernel<<<blocks, block_size>>>(a, x, y);
}
