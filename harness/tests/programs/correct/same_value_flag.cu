// expect: clean
// Many threads store the same value to a shared flag, a global flag and the cells of a sieve.
#include <cstdio>

__global__ void markComposites(bool* composite, int n) {
  int factor = blockIdx.x * blockDim.x + threadIdx.x + 2;
  for (int m = factor * factor; m < n; m += factor) composite[m] = true;
}

__global__ void anyPrime(const bool* composite, int first, int last, int* perBlock, int* found) {
  __shared__ int seen;
  if (threadIdx.x == 0) seen = 0;
  __syncthreads();
  int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < last && !composite[i]) {
    seen = 1;
    *found = 1;
  }
  __syncthreads();
  if (threadIdx.x == 0) perBlock[blockIdx.x] = seen;
}

static bool isPrime(int v) {
  for (int d = 2; d * d <= v; d++)
    if (v % d == 0) return false;
  return true;
}

int main() {
  const int n = 1000, first = 800, blocks = 5, threads = 64;
  bool *composite, sieve[n];
  int *flags, got[blocks + 1], want[blocks + 1] = {};
  cudaMalloc(&composite, sizeof sieve);
  cudaMalloc(&flags, sizeof got);
  cudaMemset(composite, 0, sizeof sieve);
  cudaMemset(flags + blocks, 0, sizeof(int));
  markComposites<<<2, 16>>>(composite, n);
  anyPrime<<<blocks, threads>>>(composite, first, n, flags, flags + blocks);
  cudaMemcpy(sieve, composite, sizeof sieve, cudaMemcpyDeviceToHost);
  cudaMemcpy(got, flags, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(composite);
  cudaFree(flags);
  for (int i = 2; i < n; i++) {
    if (sieve[i] == isPrime(i)) {
      printf("the sieve is wrong at %d\n", i);
      return 1;
    }
    if (i >= first && isPrime(i)) want[(i - first) / threads] = want[blocks] = 1;
  }
  for (int b = 0; b <= blocks; b++) {
    if (got[b] != want[b]) {
      printf("flag %d is %d, expected %d\n", b, got[b], want[b]);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
