// expect: warp-mask
// The shuffle names all 32 lanes although only 16 enter the branch and the rest wait at the block
// barrier.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void remove_baseline(const int* in, int* out) {
  __shared__ int baseline;
  int t = threadIdx.x;
  if (t < 16) {
    int sum = in[t];
    for (int d = 8; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffffu, sum, d, 16);  // <- here
    if (t == 0) baseline = sum / 16;
  }
  __syncthreads();  // <- here
  out[t] = in[t] - baseline;
}

int main() {
  int in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = 100 + i * 3 % 19;
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  remove_baseline<<<1, N>>>(d_in, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  printf("last = %d\n", out[N - 1]);
  cudaFree(d_in);
  cudaFree(d_out);
  return 0;
}
