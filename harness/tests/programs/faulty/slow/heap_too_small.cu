// expect: out-of-bounds.heap
// Four blocks of 4 MiB do not fit the default heap of 8 MiB, and the null pointer is used.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void gather(int* out) {
  for (int i = 0; i < 4; i++) {
    volatile int* block = (int*)malloc(4 << 20);  // <- here
    block[0] = 1;                                 // <- here
    *out += block[0];
  }
}

int main() {
  int *d, h[32];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  gather<<<1, 1>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 4 ? "ok" : "wrong");
}
