// Lesson 21: this product is right, but it lasts as long as its longest row.
//
// Share out the entries, not the rows, so that every thread has about as much to do.
//
// Budget: at least 8 lanes at work in a load of `values`, and no thread with more than 256 entries.
// Check your answer with `kata check 21`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int block_size = 256;

/// x, y: a.rows floats. Launch with a thread for each row.
__global__ void matvec_kernel(SparseMatrix a, const float* x, float* y) {
  const int row = blockIdx.x * block_size + threadIdx.x;
  if (row >= a.rows) return;

  // TODO: what do the other 31 lanes do while one of them works through a long row?
  float sum = 0.0f;
  for (int i = a.starts[row]; i < a.starts[row + 1]; ++i) sum += a.values[i] * x[a.columns[i]];
  y[row] = sum;
}

void sparse_matvec(SparseMatrix a, const float* x, float* y) {
  matvec_kernel<<<(a.rows + block_size - 1) / block_size, block_size>>>(a, x, y);
}
