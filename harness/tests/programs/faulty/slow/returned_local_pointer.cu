// expect: use-after-free.local
// The helper hands back a pointer into its own local array, which is gone when it returns.
#include <cuda_runtime.h>
#include <cstdio>

struct Pair {
  const int* values;
};

__device__ Pair neighbours(int i) {
  int both[2];
  both[0] = i - 1;
  both[1] = i + 1;
  return Pair{both};  // <- here
}

__global__ void around(int* out) {
  Pair pair = neighbours(threadIdx.x);
  out[threadIdx.x] = pair.values[0] + pair.values[1];  // <- here
}

int main() {
  int *d_out, out[32];
  cudaMalloc(&d_out, sizeof out);
  around<<<1, 32>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int t = 0; t < 32; t++) wrong |= out[t] != 2 * t;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
