// Fills the floats with a kernel.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void fill(float* values, float value) { values[threadIdx.x] = value; }

__global__ void raise_to(float* best, float candidate) {
  best[threadIdx.x] = fmaxf(best[threadIdx.x], candidate);
}

int main() {
  float *d_best, best[N];
  cudaMalloc(&d_best, sizeof best);
  fill<<<1, N>>>(d_best, -500.0f);
  raise_to<<<1, N>>>(d_best, -3.0f);
  cudaMemcpy(best, d_best, sizeof best, cudaMemcpyDeviceToHost);
  bool wrong = best[0] != -3.0f || best[N - 1] != -3.0f;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
