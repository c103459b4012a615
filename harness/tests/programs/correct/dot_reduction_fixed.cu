// expect: clean
// Dot product of 100 elements; a partner past the end is skipped.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 100;

__global__ void dot(const float* x, const float* y, float* work, int n) {
  int t = threadIdx.x;
  work[t] = x[t] * y[t];
  __syncthreads();
  for (int gap = 1; gap < n; gap *= 2) {
    if (t % (2 * gap) == 0 && t + gap < n) work[t] += work[t + gap];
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
  float want = 0;
  for (int i = 0; i < N; i++) want += x[i] * y[i];
  bool wrong = result != want;
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFree(d_work);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
