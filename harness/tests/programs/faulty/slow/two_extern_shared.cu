// expect: api-misuse.shared-alias (a warning)
// Both extern __shared__ arrays start at the same address, so the second store replaces the first.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void spread(int* out) {
  extern __shared__ int low[];   // <- here
  extern __shared__ int high[];  // <- here
  int t = threadIdx.x;
  low[t] = t;       // <- here
  high[t] = 3 * t;  // <- here
  __syncthreads();
  out[t] = high[N - 1 - t] - low[N - 1 - t];  // <- here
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
