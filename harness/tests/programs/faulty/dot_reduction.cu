// expect: out-of-bounds
// The pairwise reduction assumes a power-of-two length, so with 100 elements it reads partners past
// the end.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 100;

__global__ void dot(const float* x, const float* y, float* work, int n) {
  int t = threadIdx.x;
  work[t] = x[t] * y[t];
  __syncthreads();
  for (int gap = 1; gap < n; gap *= 2) {
    if (t % (2 * gap) == 0) work[t] += work[t + gap];  // <- here
    __syncthreads();
  }
}

int main() {
  float x[N], y[N], result = 0;
  for (int i = 0; i < N; i++) x[i] = i % 7, y[i] = i % 4;
  float *d_x, *d_y, *d_work;
  cudaMalloc(&d_x, sizeof x);
  cudaMalloc(&d_y, sizeof y);
  cudaMalloc(&d_work, N * sizeof(float));
  cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
  cudaMemcpy(d_y, y, sizeof y, cudaMemcpyHostToDevice);
  dot<<<1, N>>>(d_x, d_y, d_work, N);
  cudaMemcpy(&result, d_work, sizeof result, cudaMemcpyDeviceToHost);
  printf("dot = %g\n", result);
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFree(d_work);
  return 0;
}
