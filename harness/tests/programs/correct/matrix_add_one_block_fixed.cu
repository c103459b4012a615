// expect: clean
// Adds two 40x40 matrices with a grid of 16x16 blocks.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 40;

__global__ void add_into(int* a, const int* b, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n) a[row * n + col] += b[row * n + col];
}

int main() {
  static int a[N * N], b[N * N], sum[N * N];
  for (int i = 0; i < N * N; i++) a[i] = i, b[i] = i % 9 + 1;
  int *d_a, *d_b;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_b, sizeof b);
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
  add_into<<<dim3((N + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(d_a, d_b, N);
  cudaMemcpy(sum, d_a, sizeof sum, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N * N; i++) wrong += sum[i] != a[i] + b[i];
  cudaFree(d_a);
  cudaFree(d_b);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
