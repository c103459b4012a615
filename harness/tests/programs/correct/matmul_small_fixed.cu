// expect: clean
// Multiplies two 4x4 matrices; threads outside the matrix do nothing.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 4;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  int row = threadIdx.y, col = threadIdx.x;
  if (row >= n || col >= n) return;
  float acc = 0;
  for (int k = 0; k < n; k++) acc += a[row * n + k] * b[k * n + col];
  c[row * n + col] = acc;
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
  multiply<<<1, dim3(16, 16)>>>(d_a, d_b, d_c, N);
  cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N * N; i++) {
    float want = 0;
    for (int k = 0; k < N; k++) want += a[i / N * N + k] * b[k * N + i % N];
    wrong += c[i] != want;
  }
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
