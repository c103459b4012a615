// expect: api-misuse.fill-value (a warning)
// cudaMemset sets bytes, so -500.0f becomes the byte 0x0c in every position.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void raise_to(float* best, float candidate) {
  best[threadIdx.x] = fmaxf(best[threadIdx.x], candidate);
}

int main() {
  float *d_best, best[N];
  cudaMalloc(&d_best, sizeof best);
  cudaMemset(d_best, -500.0f, sizeof best);  // <- here
  raise_to<<<1, N>>>(d_best, -3.0f);
  cudaMemcpy(best, d_best, sizeof best, cudaMemcpyDeviceToHost);
  printf("best %g\n", best[0]);
  return 0;
}
