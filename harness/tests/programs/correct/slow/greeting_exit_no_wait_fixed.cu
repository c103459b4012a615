// Waits for the kernel, which flushes its printf.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void greet() { printf("ok\n"); }

int main() {
  greet<<<1, 1>>>();
  cudaDeviceSynchronize();
  return 0;
}
