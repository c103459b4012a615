// expect: uninitialized
// The last stage reads all 32 per-warp slots although a block of 128 threads fills only four of
// them.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128;

__device__ int warp_total(int v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffffu, v, d);
  return v;
}

__global__ void block_sum(const int* in, int* total) {
  __shared__ int per_warp[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int v = warp_total(in[threadIdx.x]);
  if (lane == 0) per_warp[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warp_total(per_warp[lane]);  // <- here
    if (lane == 0) *total = v;
  }
}

int main() {
  int in[N], total = 0;
  for (int i = 0; i < N; i++) in[i] = i % 17;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_total, sizeof total);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  block_sum<<<1, N>>>(d_in, d_total);
  cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
  printf("sum = %d\n", total);
  cudaFree(d_in);
  cudaFree(d_total);
  return 0;
}
