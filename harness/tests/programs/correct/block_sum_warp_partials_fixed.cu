// expect: clean
// Two-stage shuffle sum that reads only the per-warp slots that were filled.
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
    v = warp_total(lane < blockDim.x / 32 ? per_warp[lane] : 0);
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
  int want = 0;
  for (int i = 0; i < N; i++) want += in[i];
  bool wrong = total != want;
  cudaFree(d_in);
  cudaFree(d_total);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
