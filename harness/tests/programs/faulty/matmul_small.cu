// expect: out-of-bounds
// A 16x16 block is launched on 4x4 matrices and the surplus threads are never turned away.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 4;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  int row = threadIdx.y, col = threadIdx.x;
  float acc = 0;
  for (int k = 0; k < n; k++) acc += a[row * n + k] * b[k * n + col];  // <- here
  c[row * n + col] = acc;                                              // <- here
}

int main() {
  float a[N * N], b[N * N], c[N * N] = {};
  for (int i = 0; i < N * N; i++) a[i] = i % 5, b[i] = i % 3;
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_b, sizeof b);
  cudaMalloc(&d_c, sizeof c);
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
  multiply<<<1, dim3(16, 16)>>>(d_a, d_b, d_c, N);  // <- here
  cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
  printf("c[3][3] = %g\n", c[N * N - 1]);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
