// expect: api-misuse.exit-before-output (a warning)
// main returns without waiting for the kernel, so on a GPU its printf is never shown.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void greet() {
  printf("ok\n");  // <- here
}

int main() {
  greet<<<1, 1>>>();  // <- here
  return 0;           // <- here
}
