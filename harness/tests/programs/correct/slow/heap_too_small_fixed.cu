// The correct twin of faulty/heap_too_small.cu.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void gather(int* out) {
  for (int i = 0; i < 4; i++) {
    volatile int* block = (int*)malloc(16 << 20);
    block[0] = 1;
    *out += block[0];
  }
}

int main() {
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20);
  int *d, h[32];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  gather<<<1, 1>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 4 ? "ok" : "wrong");
}
