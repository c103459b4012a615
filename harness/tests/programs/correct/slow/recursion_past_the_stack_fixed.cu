// The correct twin of faulty/recursion_past_the_stack.cu.
#include <cuda_runtime.h>
#include <cstdio>

__device__ __noinline__ int depth(int n) {
  volatile int pad[64];
  pad[n % 64] = 1;
  return n ? depth(n - 1) + pad[n % 64] : 0;
}

__global__ void descend(int* out) { *out = depth(100); }

int main() {
  int *d, h[32];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  cudaDeviceSetLimit(cudaLimitStackSize, 48 << 10);
  descend<<<1, 1>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 100 ? "ok" : "wrong");
}
