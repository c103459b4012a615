// Gives the threads past the end a zero.
#include <cuda_runtime.h>
#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int THREADS = 64, N = 50;

__global__ void total(const int* in, int* out, int n) {
  using Reduce = cub::BlockReduce<int, THREADS>;
  __shared__ Reduce::TempStorage storage;
  int mine[1] = {0};
  if (threadIdx.x < n) mine[0] = in[threadIdx.x];
  int sum = Reduce(storage).Sum(mine);
  if (threadIdx.x == 0) *out = sum;
}

int main() {
  int values[N], *d_in, *d_out, sum = 0;
  for (int i = 0; i < N; i++) values[i] = 1;
  cudaMalloc(&d_in, sizeof values);
  cudaMalloc(&d_out, sizeof sum);
  cudaMemcpy(d_in, values, sizeof values, cudaMemcpyHostToDevice);
  total<<<1, THREADS>>>(d_in, d_out, N);
  cudaMemcpy(&sum, d_out, sizeof sum, cudaMemcpyDeviceToHost);
  bool wrong = sum != N;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
