// expect: clean
// cub::DeviceReduce Sum over several tiles and Max over one, with the two-call storage idiom.
#include <algorithm>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <numeric>
#include <vector>

int main() {
  const int n = 10007, few = 300;
  std::vector<int> h(n);
  for (int i = 0; i < n; ++i) h[i] = (i * 61) % 1013 - 400;
  int *d_in = nullptr, *d_out = nullptr;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_out, 2 * sizeof(int));
  cudaMemcpy(d_in, h.data(), n * sizeof(int), cudaMemcpyHostToDevice);

  size_t sum_bytes = 0, max_bytes = 0;
  cub::DeviceReduce::Sum(nullptr, sum_bytes, d_in, d_out, n);
  cub::DeviceReduce::Max(nullptr, max_bytes, d_in + 1, d_out + 1, few);
  void* d_temp = nullptr;
  cudaMalloc(&d_temp, std::max(sum_bytes, max_bytes));
  cudaError_t err = cub::DeviceReduce::Sum(d_temp, sum_bytes, d_in, d_out, n);
  if (err == cudaSuccess) err = cub::DeviceReduce::Max(d_temp, max_bytes, d_in + 1, d_out + 1, few);
  if (err != cudaSuccess) {
    printf("cub failed: %s\n", cudaGetErrorString(err));
    return 1;
  }

  int got[2] = {0, 0};
  cudaMemcpy(got, d_out, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(d_temp);
  cudaFree(d_in);
  cudaFree(d_out);
  int sum = std::accumulate(h.begin(), h.end(), 0);
  int top = *std::max_element(h.begin() + 1, h.begin() + 1 + few);
  if (got[0] != sum || got[1] != top) {
    printf("sum %d (expected %d), max %d (expected %d)\n", got[0], sum, got[1], top);
    return 1;
  }
  printf("ok\n");
  return 0;
}
