// expect: clean
// Out-of-range threads (part of a warp, whole warps, a whole block) return before __syncthreads.
#include <algorithm>
#include <cstdio>
#include <vector>

#define BLOCK_SIZE 128

__global__ void reverseChunks(const int* in, int* out, int n) {
  __shared__ int chunk[BLOCK_SIZE];
  int start = blockIdx.x * BLOCK_SIZE;
  int i = start + threadIdx.x;
  if (i >= n) return;  // nobody reads the slots these threads would have filled

  chunk[threadIdx.x] = in[i];
  __syncthreads();

  int count = min(BLOCK_SIZE, n - start);
  out[i] = chunk[count - 1 - threadIdx.x];
}

int main() {
  const int n = 2 * BLOCK_SIZE + 45;
  std::vector<int> want(n), got(n);
  for (int i = 0; i < n; i++) want[i] = 3 * i + 1;
  int *in, *out;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(int));
  cudaMemcpy(in, want.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  reverseChunks<<<4, BLOCK_SIZE>>>(in, out, n);
  cudaMemcpy(got.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  for (int s = 0; s < n; s += BLOCK_SIZE)
    std::reverse(want.begin() + s, want.begin() + std::min(n, s + BLOCK_SIZE));
  for (int i = 0; i < n; i++) {
    if (got[i] != want[i]) {
      printf("out[%d] is %d, expected %d\n", i, got[i], want[i]);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
