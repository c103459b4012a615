// expect: clean
// Squares a vector and fetches it with the matching copy direction.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 200;

__global__ void square(int* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= values[i];
}

int main() {
  int in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = i - 50;
  int* d_values;
  cudaMalloc(&d_values, sizeof in);
  cudaMemcpy(d_values, in, sizeof in, cudaMemcpyHostToDevice);
  square<<<(N + 63) / 64, 64>>>(d_values, N);
  cudaMemcpy(out, d_values, sizeof out, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += out[i] != in[i] * in[i];
  cudaFree(d_values);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
