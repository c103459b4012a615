// expect: out-of-bounds.stack-limit
// A hundred frames of 256 bytes do not fit the default stack of 1 KiB.
#include <cuda_runtime.h>
#include <cstdio>

__device__ __noinline__ int depth(int n) {  // <- here
  volatile int pad[64];
  pad[n % 64] = 1;
  return n ? depth(n - 1) + pad[n % 64] : 0;  // <- here
}

__global__ void descend(int* out) { *out = depth(100); }

int main() {
  int *d, h[32];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  descend<<<1, 1>>>(d);  // <- here
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 100 ? "ok" : "wrong");
}
