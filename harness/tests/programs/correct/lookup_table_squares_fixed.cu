// expect: clean
// One warp builds a table that the other warps use, all meeting at a single barrier.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int TABLE = 32, N = 64;

__global__ void square_by_table(const int* keys, int* out) {
  __shared__ int table[TABLE];
  int t = threadIdx.x;
  if (t < TABLE) table[t] = t * t;
  __syncthreads();
  if (t >= TABLE) out[t - TABLE] = table[keys[t - TABLE]];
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
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += out[i] != keys[i] * keys[i];
  cudaFree(d_keys);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
