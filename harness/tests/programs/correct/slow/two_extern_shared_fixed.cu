// Carves both arrays out of one extern __shared__ block.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void spread(int* out) {
  extern __shared__ int pool[];
  int *low = pool, *high = pool + N;
  int t = threadIdx.x;
  low[t] = t;
  high[t] = 3 * t;
  __syncthreads();
  out[t] = high[N - 1 - t] - low[N - 1 - t];
}

int main() {
  int *d_out, out[N];
  cudaMalloc(&d_out, sizeof out);
  spread<<<1, N, 2 * N * sizeof(int)>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int t = 0; t < N; t++) wrong |= out[t] != 2 * (N - 1 - t);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
