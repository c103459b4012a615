// expect: device-pointer.host-access
// Thrust takes a raw pointer for host memory, so the host sorts through a device pointer.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <cstdio>

constexpr int N = 50;

int main() {
  int keys[N], *d_keys;
  for (int i = 0; i < N; i++) keys[i] = i * 7 % N;
  cudaMalloc(&d_keys, sizeof keys);
  cudaMemcpy(d_keys, keys, sizeof keys, cudaMemcpyHostToDevice);
  thrust::sort(d_keys, d_keys + N);  // <- here
  cudaMemcpy(keys, d_keys, sizeof keys, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= keys[i] != i;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
