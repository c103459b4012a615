// expect: clean
// Counts positive values and copies the counter back before reading it.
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
  int count = 0, want = 0;
  cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost);
  for (int i = 0; i < N; i++) want += values[i] > 0;
  bool wrong = count != want;
  cudaFree(d_values);
  cudaFree(d_count);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
