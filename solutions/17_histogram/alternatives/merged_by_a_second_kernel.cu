// No global atomics: a fixed grid stores each block's counts, and a second kernel adds them up.

#include "exercise.hpp"

constexpr int blocks = 132, bins = 256;

__device__ unsigned partial[blocks][bins];

__global__ void count_kernel(const unsigned char* bytes, int n) {
  __shared__ unsigned own[bins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * bins + threadIdx.x; i < n; i += blocks * bins)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  partial[blockIdx.x][threadIdx.x] = own[threadIdx.x];
}

__global__ void merge_kernel(unsigned* counts) {
  unsigned sum = 0;
  for (int block = 0; block < blocks; ++block) sum += partial[block][threadIdx.x];
  counts[threadIdx.x] = sum;
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  count_kernel<<<blocks, bins>>>(bytes, n);
  merge_kernel<<<1, bins>>>(counts);
}
