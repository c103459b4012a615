// expect: race.source-in-flight
// The source of an asynchronous copy is overwritten before the copy is waited for.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <cstdio>

__global__ void exchange(int* cells) {
  __shared__ int old[32];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&old[t], &cells[t], sizeof(int));  // <- here
  __pipeline_commit();
  cells[t] = 5;  // <- here
  __pipeline_wait_prior(0);
  cells[32 + t] = old[t];
}

int main() {
  int *d, h[64];
  cudaMalloc(&d, sizeof h);
  cudaMemset(d, 0, sizeof h);
  exchange<<<1, 32>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[0] == 5 && h[32] == 0 ? "ok" : "wrong");
}
