// Lesson 20: each pass of this sort puts the keys in order of one digit, and undoes the last.
//
// 1. Make scatter_kernel stable: keys with the same digit must keep their order.
// 2. Sort each tile in shared memory first, so that neighbouring threads store neighbours.
//
// Budget: at most 10 passes, and at most 5 sectors stored for each pair.
// Check your answer with `kata check 20`; if you are stuck, `kata hint`.

#include <utility>

#include "exercise.hpp"

constexpr int digit_bits = 4, digits = 1 << digit_bits;
constexpr int block_size = 512;  // And so many keys make a tile.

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

/// table: digits x tiles, scanned. It says where each tile's first key with each digit goes.
__global__ void scatter_kernel(Pairs from, Pairs to, const int* table, int n, int shift) {
  __shared__ int next_place[digits];
  const int t = threadIdx.x, i = blockIdx.x * block_size + t;
  if (t < digits) next_place[t] = table[t * gridDim.x + blockIdx.x];
  __syncthreads();  // Every digit has its first place.
  if (i >= n) return;

  const unsigned key = from.keys[i];
  // TODO: which of two keys with this digit gets the earlier place?
  const int place = atomicAdd(&next_place[digit_of(key, shift)], 1);
  // TODO: how many sectors do a warp's 32 places touch?
  to.keys[place] = key;
  if (from.values != nullptr) to.values[place] = from.values[i];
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
