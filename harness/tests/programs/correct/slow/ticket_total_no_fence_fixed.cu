// Fences on both sides of the ticket.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int BLOCKS = 8;
__device__ unsigned tickets;

__global__ void total(int* partial, int* result) {
  if (threadIdx.x != 0) return;
  partial[blockIdx.x] = blockIdx.x + 1;
  __threadfence();
  if (atomicAdd(&tickets, 1) == gridDim.x - 1) {
    __threadfence();
    int sum = 0;
    for (int b = 0; b < gridDim.x; b++) sum += partial[b];
    *result = sum;
  }
}

int main() {
  int *d_partial, *d_result, result = 0;
  cudaMalloc(&d_partial, BLOCKS * sizeof(int));
  cudaMalloc(&d_result, sizeof(int));
  total<<<BLOCKS, 32>>>(d_partial, d_result);
  cudaMemcpy(&result, d_result, sizeof result, cudaMemcpyDeviceToHost);
  bool wrong = result != BLOCKS * (BLOCKS + 1) / 2;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
