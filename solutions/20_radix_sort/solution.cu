// Lesson 20: for each digit, count, scan and scatter. The scatter ranks its keys stably, and sorts
// its tile in shared memory before it stores.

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

/// This thread's place when the block is sorted stably by `digit`. The whole block must call it.
/// starts[d] becomes the first place with digit d.
__device__ int rank_in_tile(int digit, int* starts) {
  __shared__ int counts[warps][digits], totals[digits];
  const int t = threadIdx.x, lane = t % warp_size, warp = t / warp_size;

  if (lane < digits) counts[warp][lane] = 0;
  __syncwarp();  // The warp's own barrier: another lane may have a count for that cell.
  const unsigned peers = __match_any_sync(0xffffffff, digit);
  const int lower_peers = __popc(peers & ((1U << lane) - 1));
  if (lower_peers == 0) counts[warp][digit] = __popc(peers);
  __syncthreads();  // Every warp has counted.

  if (t < digits) {  // Each count becomes that of the warps before it.
    int sum = 0;
    for (int w = 0; w < warps; ++w) {
      const int count = counts[w][t];
      counts[w][t] = sum;
      sum += count;
    }
    totals[t] = sum;
  }
  __syncthreads();  // Every digit has its total.
  if (t < digits) {
    starts[t] = 0;
    for (int smaller = 0; smaller < t; ++smaller) starts[t] += totals[smaller];
  }
  __syncthreads();  // Every digit has its start.
  return starts[digit] + counts[warp][digit] + lower_peers;
}

/// table: digits x tiles, scanned. It says where each tile's first key with each digit goes.
__global__ void scatter_kernel(Pairs from, Pairs to, const int* table, int n, int shift) {
  __shared__ unsigned keys[block_size], values[block_size];
  __shared__ int starts[digits];
  const int t = threadIdx.x, i = blockIdx.x * block_size + t;
  const bool has_values = from.values != nullptr;

  // A spare thread brings the largest key. The sort is stable, so that stays behind the real ones.
  const unsigned key = i < n ? from.keys[i] : 0xffffffff;
  const int rank = rank_in_tile(digit_of(key, shift), starts);
  keys[rank] = key;
  if (has_values && i < n) values[rank] = from.values[i];
  __syncthreads();  // The tile is sorted. From here on, thread t has the pair of rank t.
  if (i >= n) return;

  const int digit = digit_of(keys[t], shift);
  const int place = table[digit * gridDim.x + blockIdx.x] + t - starts[digit];
  to.keys[place] = keys[t];
  if (has_values) to.values[place] = values[t];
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
