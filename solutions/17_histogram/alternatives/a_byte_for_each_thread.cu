// No loop at all: the largest block, with one byte for each thread.

#include "exercise.hpp"

__global__ void histogram_kernel(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < 256) own[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  if (t < 256) atomicAdd(&counts[t], own[t]);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, 256 * sizeof(unsigned));
  histogram_kernel<<<(n + 1023) / 1024, 1024>>>(bytes, counts, n);
}
