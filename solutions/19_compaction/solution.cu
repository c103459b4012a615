// Lesson 19: an element's place is the number kept before it: by earlier blocks, by earlier warps,
// and by lower lanes.

#include <algorithm>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 256;
constexpr int warps = block_size / warp_size;
constexpr int most_blocks = 1024;
constexpr int fewest_elements = 8 * block_size;  // For a block.

/// Block b has the `share` elements from b * share on. counts[b] becomes how many of them pass.
__global__ void count_kernel(const float* in, int* counts, int n, int share, float threshold) {
  const int begin = blockIdx.x * share, end = min(begin + share, n);
  int count = 0;
  for (int tile = begin; tile < end; tile += block_size) {
    const int i = tile + threadIdx.x;
    count += __syncthreads_count(i < end && in[i] > threshold);
  }
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

/// Turns each count into the sum of those before it. They are so few that one thread will do.
__global__ void offsets_kernel(int* counts, int* kept, int blocks) {
  int sum = 0;
  for (int b = 0; b < blocks; ++b) {
    const int count = counts[b];
    counts[b] = sum;
    sum += count;
  }
  *kept = sum;
}

/// offsets[b]: where block b's first kept element goes.
__global__ void keep_kernel(const float* in, float* out, const int* offsets, int n, int share,
                            float threshold) {
  __shared__ int warp_counts[warps];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  const unsigned lower_lanes = (1U << lane) - 1;
  const int begin = blockIdx.x * share, end = min(begin + share, n);

  int offset = offsets[blockIdx.x];
  for (int tile = begin; tile < end; tile += block_size) {
    const int i = tile + threadIdx.x;
    const float value = i < end ? in[i] : threshold;  // A spare thread still votes: against.
    const unsigned votes = __ballot_sync(0xffffffff, value > threshold);
    if (lane == 0) warp_counts[warp] = __popc(votes);
    __syncthreads();  // Every warp's count is in place.

    int place = offset + __popc(votes & lower_lanes);
    for (int w = 0; w < warps; ++w) {
      if (w < warp) place += warp_counts[w];
      offset += warp_counts[w];
    }
    if (value > threshold) out[place] = value;
    __syncthreads();  // The next tile overwrites the counts.
  }
}

void keep_above(const float* in, float* out, int* kept, int n, float threshold) {
  const int share = std::max((n + most_blocks - 1) / most_blocks, fewest_elements);
  const int blocks = (n + share - 1) / share;
  int* counts = nullptr;
  cudaMalloc(&counts, blocks * sizeof(int));

  count_kernel<<<blocks, block_size>>>(in, counts, n, share, threshold);
  offsets_kernel<<<1, 1>>>(counts, kept, blocks);
  keep_kernel<<<blocks, block_size>>>(in, out, counts, n, share, threshold);
  cudaFree(counts);
}
