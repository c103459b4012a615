// expect: api-misuse
// The copy that fetches the result is labelled host-to-device although it goes from device to host.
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
  cudaMemcpy(out, d_values, sizeof out, cudaMemcpyHostToDevice);  // <- here
  printf("last = %d\n", out[N - 1]);
  cudaFree(d_values);
  return 0;
}
