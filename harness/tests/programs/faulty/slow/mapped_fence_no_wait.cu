// expect: race.host-reads-in-flight
// The host reads mapped memory without waiting; the fence in the kernel does not make the host
// wait.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 32;

__global__ void halve(float* values) {
  values[threadIdx.x] *= 0.5f;  // <- here
  __threadfence_system();
}

int main() {
  float *values, *d_values;
  cudaHostAlloc(&values, N * sizeof(float), cudaHostAllocMapped);
  cudaHostGetDevicePointer(&d_values, values, 0);
  for (int i = 0; i < N; i++) values[i] = 2.0f * i;
  halve<<<1, N>>>(d_values);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= values[i] != i;  // <- here
  cudaFreeHost(values);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
