// One launch: each block takes a ticket, and waits for the running sum from the block before it.

#include "exercise.hpp"

constexpr int tile = 1024;

/// turns[0] counts the tickets, turns[1] the tiles that are done, and turns[2] is their sum.
__global__ void scan_kernel(const unsigned* in, unsigned* out, unsigned* turns, int n) {
  __shared__ unsigned cells[tile], ticket, before;
  const int t = threadIdx.x;
  if (t == 0) ticket = atomicAdd(&turns[0], 1);
  __syncthreads();

  const int i = ticket * tile + t;
  cells[t] = i < n ? in[i] : 0;
  for (int distance = 1; distance < tile; distance *= 2) {
    __syncthreads();
    const unsigned below = t >= distance ? cells[t - distance] : 0;
    __syncthreads();
    cells[t] += below;
  }

  if (t == tile - 1) {
    while (atomicAdd(&turns[1], 0) != ticket) {
    }
    __threadfence();  // The sum is read only after the turn has come.
    before = turns[2];
    turns[2] = before + cells[t];
    __threadfence();  // And it is written before the turn passes on.
    atomicAdd(&turns[1], 1);
  }
  __syncthreads();
  if (i < n) out[i] = before + cells[t];
}

void inclusive_scan(const unsigned* in, unsigned* out, int n) {
  unsigned* turns = nullptr;
  cudaMalloc(&turns, 3 * sizeof(unsigned));
  cudaMemset(turns, 0, 3 * sizeof(unsigned));
  scan_kernel<<<(n + tile - 1) / tile, tile>>>(in, out, turns, n);
  cudaFree(turns);
}
