// Lesson 17: each block counts in shared memory, and hands in its 256 counts once.

#include <algorithm>

#include "exercise.hpp"

constexpr int bins = 256;
constexpr int block_size = 256;
constexpr int fewest_bytes = 16 * block_size;  // For a block: enough to repay its 256 atomics.
constexpr int most_blocks = 1024;              // Enough to fill a large card.

/// bytes: n of them. Adds their histogram to counts.
__global__ void histogram_kernel(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[bins];
  const int t = threadIdx.x;

  for (int bin = t; bin < bins; bin += block_size) own[bin] = 0;
  __syncthreads();  // Any thread may add to any bin, so all must be cleared first.

  for (int i = blockIdx.x * block_size + t; i < n; i += gridDim.x * block_size)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();  // A bin is complete only when every thread has finished.

  for (int bin = t; bin < bins; bin += block_size)
    if (own[bin] != 0) atomicAdd(&counts[bin], own[bin]);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, bins * sizeof(unsigned));
  const int blocks = std::min((n + fewest_bytes - 1) / fewest_bytes, most_blocks);
  histogram_kernel<<<blocks, block_size>>>(bytes, counts, n);
}
