// Lesson 18: this scan is right, but it goes through global memory once for each doubling.
//
// 1. Scan a warp with shuffles, and a block with its warps' totals.
// 2. Scan the blocks' totals, and add to each block what came before it.
//
// Budget: each element is loaded at most 3.5 times, with the work shared among several blocks.
// Check your answer with `kata check 18`; if you are stuck, `kata hint`.

#include <utility>

#include "exercise.hpp"

constexpr int block_size = 256;

/// If each element of `from` is the sum of `distance` inputs, each of `to` is that of twice as
/// many.
__global__ void double_reach(const unsigned* from, unsigned* to, int n, int distance) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (i < n) to[i] = from[i] + (i >= distance ? from[i - distance] : 0);
}

void inclusive_scan(const unsigned* in, unsigned* out, int n) {
  const size_t bytes = n * sizeof(unsigned);
  unsigned *from = nullptr, *to = nullptr;
  cudaMalloc(&from, bytes);
  cudaMalloc(&to, bytes);
  cudaMemcpy(from, in, bytes, cudaMemcpyDeviceToDevice);

  // TODO: the first five doublings could stay in a warp's registers, and the next few in a block.
  for (int distance = 1; distance < n; distance *= 2) {
    double_reach<<<(n + block_size - 1) / block_size, block_size>>>(from, to, n, distance);
    std::swap(from, to);
  }

  cudaMemcpy(out, from, bytes, cudaMemcpyDeviceToDevice);
  cudaFree(from);
  cudaFree(to);
}
