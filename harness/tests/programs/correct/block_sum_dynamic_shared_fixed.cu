// expect: clean
// Per-block sums in dynamic shared memory sized in bytes.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int BLOCKS = 2, BLOCK = 128, N = BLOCKS * BLOCK;

__global__ void block_sum(const float* in, float* sums) {
  extern __shared__ float scratch[];
  int t = threadIdx.x;
  scratch[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) scratch[t] += scratch[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = scratch[0];
}

int main() {
  float in[N], sums[BLOCKS] = {};
  for (int i = 0; i < N; i++) in[i] = i % 9;
  float *d_in, *d_sums;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_sums, sizeof sums);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  block_sum<<<BLOCKS, BLOCK, BLOCK * sizeof(float)>>>(d_in, d_sums);
  cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
  float want[BLOCKS] = {};
  for (int i = 0; i < N; i++) want[i / BLOCK] += in[i];
  bool wrong = sums[0] != want[0] || sums[1] != want[1];
  cudaFree(d_in);
  cudaFree(d_sums);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
