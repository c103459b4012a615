// The correct twin of faulty/read_only_load_of_written.cu.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void twice(int* cells) {
  int t = threadIdx.x, before = cells[t ^ 1];
  __syncthreads();
  cells[t] = before + 1;
  __syncthreads();
  cells[32 + t] = cells[t ^ 1];
}

int main() {
  int *d, h[64];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  twice<<<1, 32>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[32] == 1 ? "ok" : "wrong");
}
