// expect: race.cub-storage
// BlockReduce is declared for a flat block of 256 but the block is 16 by 16, so the warps share one
// cell and the rest stay unset.
#include <cuda_runtime.h>
#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int SIDE = 16;

__global__ void tile_sum(int* out) {
  using Reduce = cub::BlockReduce<int, SIDE * SIDE>;  // <- here
  __shared__ Reduce::TempStorage storage;
  int sum = Reduce(storage).Sum(threadIdx.y);            // <- here
  if (threadIdx.x == 0 && threadIdx.y == 0) *out = sum;  // <- here
}

int main() {
  int *d_out, out = 0;
  cudaMalloc(&d_out, sizeof out);
  tile_sum<<<1, dim3(SIDE, SIDE)>>>(d_out);
  cudaMemcpy(&out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = out != SIDE * SIDE * (SIDE - 1) / 2;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
