// Lesson 17: this histogram is right, but every byte joins a queue in global memory.
//
// Give each block counts of its own in shared memory, and add those to `counts` once, at the end.
//
// Budget: at most one global atomic for every 3 bytes, with the work shared among several blocks.
// Check your answer with `kata check 17`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int bins = 256;
constexpr int block_size = 256;

/// bytes: n of them. Adds their histogram to counts.
__global__ void histogram_kernel(const unsigned char* bytes, unsigned* counts, int n) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  // TODO: count where only this block's threads can get in the way.
  if (i < n) atomicAdd(&counts[bytes[i]], 1);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, bins * sizeof(unsigned));
  // TODO: each block will have 256 counts to hand in. How many bytes make that worth while?
  histogram_kernel<<<(n + block_size - 1) / block_size, block_size>>>(bytes, counts, n);
}
