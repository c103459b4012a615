// expect: device-pointer
// The host reads the counter straight through its device pointer instead of copying it back.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 256;

__global__ void count_positive(const int* values, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && values[i] > 0) atomicAdd(count, 1);
}

int main() {
  int values[N];
  for (int i = 0; i < N; i++) values[i] = i % 7 - 3;
  int *d_values, *d_count;
  cudaMalloc(&d_values, sizeof values);
  cudaMalloc(&d_count, sizeof(int));
  cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(d_count, 0, sizeof(int));
  count_positive<<<N / 64, 64>>>(d_values, d_count, N);
  cudaDeviceSynchronize();
  int count = *d_count;  // <- here
  printf("%d positive values\n", count);
  cudaFree(d_values);
  cudaFree(d_count);
  return 0;
}
