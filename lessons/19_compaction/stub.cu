// Lesson 19: this filter keeps the right elements, in an order that changes from run to run.
//
// Work out each element's place instead of asking for one: it is the number of elements that are
// kept before it.
//
// Budget: few global atomics, coalesced stores, and the work shared among several blocks.
// Check your answer with `kata check 19`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int block_size = 256;

/// in: n floats. Appends those above the threshold to out, which holds *kept so far.
__global__ void keep_kernel(const float* in, float* out, int* kept, int n, float threshold) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  // TODO: first come, first served is not the order of the input.
  if (i < n && in[i] > threshold) out[atomicAdd(kept, 1)] = in[i];
}

void keep_above(const float* in, float* out, int* kept, int n, float threshold) {
  cudaMemset(kept, 0, sizeof(int));
  keep_kernel<<<(n + block_size - 1) / block_size, block_size>>>(in, out, kept, n, threshold);
}
