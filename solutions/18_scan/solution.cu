// Lesson 18: scan the parts, scan their totals, and add. Once for warps, and again for blocks.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 256;
constexpr int warps = block_size / warp_size;

/// The sum of `value` over this lane and those below it. The whole warp must call it.
__device__ unsigned warp_scan(unsigned value) {
  const int lane = threadIdx.x % warp_size;
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const unsigned below = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

/// The sum of `value` over this thread and those below it. The whole block must call it, once.
__device__ unsigned block_scan(unsigned value) {
  __shared__ unsigned warp_totals[warps];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;

  value = warp_scan(value);
  if (lane == warp_size - 1) warp_totals[warp] = value;
  __syncthreads();  // Each warp reads the totals of those before it.
  for (int earlier = 0; earlier < warp; ++earlier) value += warp_totals[earlier];
  return value;
}

/// Scans each block's tile as if it stood alone. totals: one for each block. `in` may be `out`.
__global__ void scan_tiles(const unsigned* in, unsigned* out, unsigned* totals, int n) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  const unsigned sum = block_scan(i < n ? in[i] : 0);
  if (i < n) out[i] = sum;
  if (threadIdx.x == block_size - 1) totals[blockIdx.x] = sum;
}

/// totals: already scanned, so that totals[b] is the sum of tiles 0 to b.
__global__ void add_earlier_tiles(unsigned* out, const unsigned* totals, int n) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

void inclusive_scan(const unsigned* in, unsigned* out, int n) {
  const int tiles = (n + block_size - 1) / block_size;
  unsigned* totals = nullptr;
  cudaMalloc(&totals, tiles * sizeof(unsigned));

  scan_tiles<<<tiles, block_size>>>(in, out, totals, n);
  if (tiles > 1) {
    inclusive_scan(totals, totals, tiles);  // The same problem, 256 times smaller.
    add_earlier_tiles<<<tiles, block_size>>>(out, totals, n);
  }
  cudaFree(totals);
}
