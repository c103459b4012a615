// expect: race
// Every block adds its partial sum to the single global total without an atomic.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 512, BLOCK = 128;

__global__ void dot(const int* x, const int* y, int* total) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = x[i] * y[i];
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) *total += part[0];  // <- here
}

int main() {
  int x[N], y[N], total = 0;
  for (int i = 0; i < N; i++) x[i] = i % 7, y[i] = i % 3;
  int *d_x, *d_y, *d_total;
  cudaMalloc(&d_x, sizeof x);
  cudaMalloc(&d_y, sizeof y);
  cudaMalloc(&d_total, sizeof total);
  cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
  cudaMemcpy(d_y, y, sizeof y, cudaMemcpyHostToDevice);
  cudaMemset(d_total, 0, sizeof total);
  dot<<<N / BLOCK, BLOCK>>>(d_x, d_y, d_total);
  cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
  printf("dot = %d\n", total);
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFree(d_total);
  return 0;
}
