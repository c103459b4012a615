// expect: warp-mask.width
// A shuffle's width must be a power of two.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void neighbours(int* out) {
  int t = threadIdx.x;
  out[t] = __shfl_down_sync(~0u, t, 1, 12);  // <- here
}

int main() {
  int *d, h[32];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  neighbours<<<1, 32>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 1 ? "ok" : "wrong");
}
