// No shuffles: a tree of sums goes up a tile in shared memory, and comes down again.

#include "exercise.hpp"

constexpr int threads = 256, tile = 2 * threads;

__global__ void scan_tiles(const unsigned* in, unsigned* out, unsigned* totals, int n) {
  __shared__ unsigned cells[tile];
  const int first = blockIdx.x * tile;
  for (int j = threadIdx.x; j < tile; j += threads) cells[j] = first + j < n ? in[first + j] : 0;
  for (int stride = 1; stride < tile; stride *= 2) {
    __syncthreads();
    const int j = (threadIdx.x + 1) * 2 * stride - 1;
    if (j < tile) cells[j] += cells[j - stride];
  }
  for (int stride = tile / 4; stride > 0; stride /= 2) {
    __syncthreads();
    const int j = (threadIdx.x + 1) * 2 * stride - 1;
    if (j + stride < tile) cells[j + stride] += cells[j];
  }
  __syncthreads();
  for (int j = threadIdx.x; j < tile && first + j < n; j += threads) out[first + j] = cells[j];
  if (threadIdx.x == 0) totals[blockIdx.x] = cells[tile - 1];
}

__global__ void add_totals(unsigned* out, const unsigned* totals, int n) {
  const int i = tile + blockIdx.x * threads + threadIdx.x;
  if (i < n) out[i] += totals[i / tile - 1];
}

void inclusive_scan(const unsigned* in, unsigned* out, int n) {
  const int tiles = (n + tile - 1) / tile;
  unsigned* totals = nullptr;
  cudaMalloc(&totals, tiles * sizeof(unsigned));
  scan_tiles<<<tiles, threads>>>(in, out, totals, n);
  if (tiles > 1) {
    inclusive_scan(totals, totals, tiles);
    add_totals<<<2 * (tiles - 1), threads>>>(out, totals, n);
  }
  cudaFree(totals);
}
