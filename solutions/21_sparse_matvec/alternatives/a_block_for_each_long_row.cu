// No search and no atomics on y: a thread does a short row itself, and lists a long one for a whole
// block to do.

#include "exercise.hpp"

constexpr int block_size = 256, longest_short_row = 32, long_blocks = 32;

/// list[0] counts the rows that follow it.
__global__ void short_rows(SparseMatrix a, const float* x, float* y, int* list) {
  const int row = blockIdx.x * block_size + threadIdx.x;
  if (row >= a.rows) return;
  const int begin = a.starts[row], end = a.starts[row + 1];
  if (end - begin > longest_short_row) {
    list[1 + atomicAdd(list, 1)] = row;
    return;
  }
  float sum = 0.0f;
  for (int i = begin; i < end; ++i) sum += a.values[i] * x[a.columns[i]];
  y[row] = sum;
}

__global__ void long_rows(SparseMatrix a, const float* x, float* y, const int* list) {
  __shared__ float partial[block_size];
  const int t = threadIdx.x;
  for (int item = blockIdx.x; item < list[0]; item += long_blocks) {
    const int row = list[1 + item];
    float sum = 0.0f;
    for (int i = a.starts[row] + t; i < a.starts[row + 1]; i += block_size)
      sum += a.values[i] * x[a.columns[i]];
    partial[t] = sum;
    for (int stride = block_size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      if (t < stride) partial[t] += partial[t + stride];
    }
    if (t == 0) y[row] = partial[0];
    __syncthreads();
  }
}

void sparse_matvec(SparseMatrix a, const float* x, float* y) {
  int* list = nullptr;
  cudaMalloc(&list, (a.rows + 1) * sizeof(int));
  cudaMemset(list, 0, sizeof(int));
  short_rows<<<(a.rows + block_size - 1) / block_size, block_size>>>(a, x, y, list);
  long_rows<<<long_blocks, block_size>>>(a, x, y, list);
  cudaFree(list);
}
