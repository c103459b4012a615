// The stub's counting and scanning, but no matching: the tile is sorted by four splits in shared
// memory, one for each bit of the digit.

#include <utility>

#include "exercise.hpp"

constexpr int digit_bits = 4, digits = 1 << digit_bits;
constexpr int block_size = 512;  // And so many keys make a tile.
constexpr int warp_size = 32, warps = block_size / warp_size;

__device__ int digit_of(unsigned key, int shift) { return key >> shift & (digits - 1); }

/// table: digits x tiles. Each block fills in how many keys of its tile have each digit.
__global__ void count_kernel(const unsigned* keys, int* table, int n, int shift) {
  __shared__ int counts[digits];
  const int t = threadIdx.x, i = blockIdx.x * block_size + t;
  if (t < digits) counts[t] = 0;
  __syncthreads();  // The counts are cleared.
  if (i < n) atomicAdd(&counts[digit_of(keys[i], shift)], 1);
  __syncthreads();  // The counts are complete.
  if (t < digits) table[t * gridDim.x + blockIdx.x] = counts[t];
}

/// Turns each entry into the sum of those before it. One small block does it all, which is short
/// and slow: lesson 18 has a better way.
constexpr int scan_threads = 128;
__global__ void scan_kernel(int* table, int size) {
  __shared__ int totals[scan_threads];
  const int t = threadIdx.x, share = (size + scan_threads - 1) / scan_threads;
  const int begin = t * share, end = min(begin + share, size);
  int sum = 0;
  for (int i = begin; i < end; ++i) sum += table[i];
  totals[t] = sum;
  __syncthreads();  // Each thread reads the totals of those before it.
  for (int earlier = 0; earlier < t; ++earlier) sum += totals[earlier];
  for (int i = end - 1; i >= begin; --i) table[i] = sum -= table[i];
}

/// This thread's place once those without `bit` have gone to the front, each side in its order.
__device__ int split(bool bit) {
  __shared__ int warp_ones[warps];
  const int t = threadIdx.x, lane = t % warp_size;
  const unsigned ones = __ballot_sync(0xffffffff, bit);
  if (lane == 0) warp_ones[t / warp_size] = __popc(ones);
  const int zeros = __syncthreads_count(!bit);
  int ones_before = __popc(ones & ((1U << lane) - 1));
  for (int w = 0; w < t / warp_size; ++w) ones_before += warp_ones[w];
  return bit ? zeros + ones_before : t - ones_before;
}

__global__ void scatter_kernel(Pairs from, Pairs to, const int* table, int n, int shift) {
  __shared__ uint2 pairs[block_size];
  __shared__ int starts[digits];
  const int t = threadIdx.x, i = blockIdx.x * block_size + t;
  uint2 pair{0xffffffff, 0};
  if (i < n) pair = {from.keys[i], from.values != nullptr ? from.values[i] : 0};

  for (int bit = shift; bit < shift + digit_bits; ++bit) {
    pairs[split(pair.x >> bit & 1)] = pair;
    __syncthreads();
    pair = pairs[t];
  }
  const int digit = digit_of(pair.x, shift);
  if (t == 0 || digit_of(pairs[t - 1].x, shift) != digit) starts[digit] = t;
  __syncthreads();
  if (i >= n) return;

  const int place = table[digit * gridDim.x + blockIdx.x] + t - starts[digit];
  to.keys[place] = pair.x;
  if (to.values != nullptr) to.values[place] = pair.y;
}

void radix_sort(Pairs data, Pairs spare, int n) {
  const int tiles = (n + block_size - 1) / block_size;
  int* table = nullptr;
  cudaMalloc(&table, sizeof(int) * digits * tiles);

  // An even number of passes ends in the arrays where it began.
  for (int shift = 0; shift < 32; shift += digit_bits) {
    count_kernel<<<tiles, block_size>>>(data.keys, table, n, shift);
    scan_kernel<<<1, scan_threads>>>(table, digits * tiles);
    scatter_kernel<<<tiles, block_size>>>(data, spare, table, n, shift);
    std::swap(data, spare);
  }
  cudaFree(table);
}
