// No ballots: a flag for each element, a scan of the flags, and a scatter.

#include "exercise.hpp"

constexpr int tile = 256;

__global__ void flag_kernel(const float* in, int* flags, int n, float threshold) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < n) flags[i] = in[i] > threshold;
}

__global__ void scan_tiles(int* numbers, int* totals, int n) {
  __shared__ int cells[2][tile];
  const int t = threadIdx.x, i = blockIdx.x * tile + t;
  int sum = i < n ? numbers[i] : 0;
  for (int distance = 1, side = 0; distance < tile; distance *= 2, side ^= 1) {
    cells[side][t] = sum;
    __syncthreads();
    if (t >= distance) sum += cells[side][t - distance];
  }
  if (i < n) numbers[i] = sum;
  if (t == tile - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(int* numbers, const int* totals, int n) {
  const int i = (blockIdx.x + 1) * tile + threadIdx.x;
  if (i < n) numbers[i] += totals[blockIdx.x];
}

void scan(int* numbers, int n) {
  const int tiles = (n + tile - 1) / tile;
  int* totals = nullptr;
  cudaMalloc(&totals, tiles * sizeof(int));
  scan_tiles<<<tiles, tile>>>(numbers, totals, n);
  if (tiles > 1) {
    scan(totals, tiles);
    add_totals<<<tiles - 1, tile>>>(numbers, totals, n);
  }
  cudaFree(totals);
}

__global__ void scatter_kernel(const float* in, const int* so_far, float* out, int* kept, int n,
                               float threshold) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < n && in[i] > threshold) out[so_far[i] - 1] = in[i];
  if (i == n - 1) *kept = so_far[i];
}

void keep_above(const float* in, float* out, int* kept, int n, float threshold) {
  const int tiles = (n + tile - 1) / tile;
  int* flags = nullptr;
  cudaMalloc(&flags, n * sizeof(int));
  flag_kernel<<<tiles, tile>>>(in, flags, n, threshold);
  scan(flags, n);
  scatter_kernel<<<tiles, tile>>>(in, flags, out, kept, n, threshold);
  cudaFree(flags);
}
