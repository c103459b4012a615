// expect: clean
// Subtracts the mean of the first 16 samples, shuffling with a mask of just those lanes.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void remove_baseline(const int* in, int* out) {
  __shared__ int baseline;
  int t = threadIdx.x;
  if (t < 16) {
    int sum = in[t];
    for (int d = 8; d > 0; d /= 2) sum += __shfl_down_sync(0x0000ffffu, sum, d, 16);
    if (t == 0) baseline = sum / 16;
  }
  __syncthreads();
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
  int sum = 0, wrong = 0;
  for (int i = 0; i < 16; i++) sum += in[i];
  for (int i = 0; i < N; i++) wrong += out[i] != in[i] - sum / 16;
  cudaFree(d_in);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
