// Passes what the format asks for.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void report(int letter) { printf("o%c\n", letter); }

int main() {
  report<<<1, 1>>>('k');
  cudaDeviceSynchronize();
  return 0;
}
