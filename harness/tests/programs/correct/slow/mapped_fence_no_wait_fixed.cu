// Waits for the kernel before reading mapped memory.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 32;

__global__ void halve(float* values) {
  values[threadIdx.x] *= 0.5f;
  __threadfence_system();
}

int main() {
  float *values, *d_values;
  cudaHostAlloc(&values, N * sizeof(float), cudaHostAllocMapped);
  cudaHostGetDevicePointer(&d_values, values, 0);
  for (int i = 0; i < N; i++) values[i] = 2.0f * i;
  halve<<<1, N>>>(d_values);
  cudaDeviceSynchronize();
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= values[i] != i;
  cudaFreeHost(values);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
