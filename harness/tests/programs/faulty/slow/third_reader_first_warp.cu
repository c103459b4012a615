// expect: race.block
// Three warps read the limit, and one thread replaces it after a barrier that only two of them
// join.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void clamp_then_update(int* out) {
  __shared__ int limit;
  int t = threadIdx.x;
  if (t == 0) limit = 40;
  __syncthreads();
  if (t % 32 == 0) out[t / 32] = min(t, limit);  // <- here
  if (t / 32 != 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (t == 0) limit = 0;  // <- here
}

int main() {
  int *d_out, out[3];
  cudaMalloc(&d_out, sizeof out);
  clamp_then_update<<<1, 96>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = out[0] != 0 || out[1] != 32 || out[2] != 40;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
