// expect: clean
// Dot product whose per-block partial sums are combined atomically.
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
  if (t == 0) atomicAdd(total, part[0]);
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
  int want = 0;
  for (int i = 0; i < N; i++) want += x[i] * y[i];
  bool wrong = total != want;
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFree(d_total);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
