// expect: api-misuse.print-argument
// The format asks for an int that the kernel does not pass.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void report(int letter) {
  printf("o%c\n");  // <- here
}

int main() {
  report<<<1, 1>>>('k');
  cudaDeviceSynchronize();
  return 0;
}
