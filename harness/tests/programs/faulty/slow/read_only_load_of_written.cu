// expect: race.read-only-load
// __ldg promises that the kernel never writes the data, so it may return the old value.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void twice(int* cells) {
  int t = threadIdx.x, before = __ldg(cells + (t ^ 1));  // <- here
  __syncthreads();
  cells[t] = before + 1;  // <- here
  __syncthreads();
  cells[32 + t] = __ldg(cells + (t ^ 1));  // <- here
}

int main() {
  int *d, h[64];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  twice<<<1, 32>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[32] == 1 ? "ok" : "wrong");
}
