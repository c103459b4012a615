// expect: barrier-divergence
// The loader threads and the worker threads each wait at their own __syncthreads in different
// branches.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int TABLE = 32, N = 64;

__global__ void square_by_table(const int* keys, int* out) {
  __shared__ int table[TABLE];
  int t = threadIdx.x;
  if (t < TABLE) {
    table[t] = t * t;
    __syncthreads();  // <- here
  } else {
    int key = keys[t - TABLE];
    __syncthreads();  // <- here
    out[t - TABLE] = table[key];
  }
}

int main() {
  int keys[N], out[N] = {};
  for (int i = 0; i < N; i++) keys[i] = i * 7 % TABLE;
  int *d_keys, *d_out;
  cudaMalloc(&d_keys, sizeof keys);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_keys, keys, sizeof keys, cudaMemcpyHostToDevice);
  square_by_table<<<1, TABLE + N>>>(d_keys, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  printf("%d squared = %d\n", keys[3], out[3]);
  cudaFree(d_keys);
  cudaFree(d_out);
  return 0;
}
