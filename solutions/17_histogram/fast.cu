// Lesson 17, tuned: 16 bytes to a load, and a column of counts for each lane, so that no two lanes
// of a warp ever meet in a bank.

#include <algorithm>

#include "exercise.hpp"

constexpr int bins = 256;
constexpr int columns = 32;
constexpr int block_size = 1024;
constexpr int loads_in_flight = 4;
constexpr int blocks_per_sm = 2;
constexpr int chunks_per_turn = block_size * loads_in_flight;  // A chunk is 16 bytes.

/// column: the first of this lane's counts, which lie `columns` apart.
__device__ void count_four(unsigned word, unsigned* column) {
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8)
    atomicAdd(&column[(word >> shift & 255) * columns], 1);
}

/// bytes: n of them, aligned to 16. Adds their histogram to counts.
__global__ void __launch_bounds__(block_size, blocks_per_sm)
    histogram_kernel(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[bins * columns];
  const int t = threadIdx.x, chunks = n / 16;
  unsigned* column = own + t % columns;

  for (int cell = t; cell < bins * columns; cell += block_size) own[cell] = 0;
  __syncthreads();  // Every count is cleared.

  for (int i = blockIdx.x * chunks_per_turn + t; i < chunks; i += gridDim.x * chunks_per_turn) {
    uint4 chunk[loads_in_flight] = {};
#pragma unroll
    for (int j = 0; j < loads_in_flight; ++j)
      if (i + j * block_size < chunks)
        chunk[j] = __ldg(reinterpret_cast<const uint4*>(bytes) + i + j * block_size);
#pragma unroll
    for (int j = 0; j < loads_in_flight; ++j) {
      if (i + j * block_size >= chunks) break;
      count_four(chunk[j].x, column);
      count_four(chunk[j].y, column);
      count_four(chunk[j].z, column);
      count_four(chunk[j].w, column);
    }
  }
  const int leftover = 16 * chunks + t;  // Up to 15 bytes fill no chunk.
  if (blockIdx.x == 0 && leftover < n) atomicAdd(&column[bytes[leftover] * columns], 1);
  __syncthreads();  // Every byte is counted.

  if (t >= bins) return;
  unsigned sum = 0;  // Each lane starts in a different column, and so in a different bank.
  for (int c = 0; c < columns; ++c) sum += own[t * columns + (c + t) % columns];
  atomicAdd(&counts[t], sum);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = std::min(n / 16 / chunks_per_turn + 1, blocks_per_sm * sms);
  cudaMemsetAsync(counts, 0, bins * sizeof(unsigned));
  histogram_kernel<<<blocks, block_size>>>(bytes, counts, n);
}
