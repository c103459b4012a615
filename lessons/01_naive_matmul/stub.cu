// Lesson 1: multiply two matrices, with one thread for each element of the result.
//
// Budget: coalesced loads. A warp may touch at most 3 times the sectors that its data fills.
// Check your answer with `kata check 1`; if you are stuck, `kata hint`.

#include "exercise.hpp"

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  // TODO: work out this thread's row and column of c.
  // TODO: if that element exists, add up its k products and store the sum.
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  // TODO: choose a block size, and launch enough blocks to cover all of c.
  const dim3 block(1, 1);
  const dim3 grid(1, 1);
  matmul_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
