// Lesson 3: multiply two matrices through tiles in shared memory, for any m, k and n.
//
// Budget: at most one float loaded from global memory for every four multiply-adds (lesson 1's
// kernel loads eight), with the reuse coming from shared memory.
// Check your answer with `kata check 3`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int tile = 32;

/// a: m x k; b: k x n; c: m x n; all row-major. Launch with tile x tile threads per block.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  // TODO: declare a shared tile for a, and one for b.
  // TODO: walk along k, a tile at a time. On each step:
  //   - every thread copies one element into each tile, or zero if it lies outside the matrix;
  //   - every thread adds up its row of one tile times its column of the other.
  //   Where must the block's threads wait for each other?
  // TODO: store the sum, if this thread's element of c exists.
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 block(tile, tile);
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
