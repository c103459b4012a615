// expect: race
// The host reads a managed result without waiting for the kernel that writes it.
#include <cstdio>

__global__ void number(int* out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  int* values;
  cudaMallocManaged(&values, 32 * sizeof(int));
  number<<<1, 32>>>(values);
  std::printf("%d\n", values[31]);  // <- here
  cudaFree(values);
}
