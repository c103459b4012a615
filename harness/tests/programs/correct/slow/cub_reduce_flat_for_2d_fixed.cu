// Gives BlockReduce both block dimensions.
#include <cuda_runtime.h>
#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int SIDE = 16;

__global__ void tile_sum(int* out) {
  using Reduce = cub::BlockReduce<int, SIDE, cub::BLOCK_REDUCE_WARP_REDUCTIONS, SIDE>;
  __shared__ Reduce::TempStorage storage;
  int sum = Reduce(storage).Sum(threadIdx.y);
  if (threadIdx.x == 0 && threadIdx.y == 0) *out = sum;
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
