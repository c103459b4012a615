// expect: crash
// A one-pass scan that subtracts a neighbour's total. It is right only if no block ever finds its
// neighbour unfinished, as when blocks run one after another.
#include <cassert>
#include <cstdio>
#include <cuda/atomic>

constexpr int blocks = 256;
enum Status : int { nothing, has_total, has_prefix };
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

__device__ int tickets, flags[blocks], totals[blocks], prefixes[blocks];

__global__ void scan() {
  const int place = atomicAdd(&tickets, 1);
  totals[place] = 1;
  Flag(flags[place]).store(has_total, cuda::memory_order_release);
  int before = 0;
  for (int other = place - 1, status = nothing; other >= 0 && status != has_prefix; --other) {
    do status = Flag(flags[other]).load(cuda::memory_order_acquire);
    while (status == nothing);
    before += status == has_prefix ? prefixes[other] : -totals[other];
  }
  prefixes[place] = before + 1;
  Flag(flags[place]).store(has_prefix, cuda::memory_order_release);
}

int main() {
  scan<<<blocks, 1>>>();
  int sums[blocks];
  cudaMemcpyFromSymbol(sums, prefixes, sizeof sums);
  for (int i = 0; i < blocks; ++i) assert(sums[i] == i + 1);
  puts("ok");
}
