// expect: invalid-launch
// The block takes the shape of the 40x40 matrix, which is 1600 threads against a limit of 1024.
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
  add_into<<<1, dim3(N, N)>>>(d_a, d_b, N);  // <- here
  cudaMemcpy(sum, d_a, sizeof sum, cudaMemcpyDeviceToHost);
  printf("last entry = %d\n", sum[N * N - 1]);
  cudaFree(d_a);
  cudaFree(d_b);
  return 0;
}
