// expect: clean
// A kernel opts in to 64 KB of dynamic shared memory with cudaFuncSetAttribute and uses all of it.
#include <cstdio>
#include <numeric>
#include <vector>

__global__ void __launch_bounds__(256) reverseInPlace(int* data, int n) {
  extern __shared__ int buffer[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) buffer[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = buffer[n - 1 - i];
}

int main() {
  const int n = 16384, bytes = n * sizeof(int);
  int device = 0, limit = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (limit < bytes) {
    printf("the opt-in limit is only %d bytes\n", limit);
    return 1;
  }
  cudaFuncSetAttribute(reverseInPlace, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  cudaFuncSetAttribute(reverseInPlace, cudaFuncAttributePreferredSharedMemoryCarveout,
                       cudaSharedmemCarveoutMaxShared);

  std::vector<int> h(n);
  std::iota(h.begin(), h.end(), 0);
  int* data;
  cudaMalloc(&data, bytes);
  cudaMemcpy(data, h.data(), bytes, cudaMemcpyHostToDevice);
  reverseInPlace<<<1, 256, bytes>>>(data, n);
  cudaError_t err = cudaGetLastError();
  if (err != cudaSuccess) {
    printf("launch failed: %s\n", cudaGetErrorName(err));
    return 1;
  }
  cudaMemcpy(h.data(), data, bytes, cudaMemcpyDeviceToHost);
  cudaFree(data);
  for (int i = 0; i < n; i++) {
    if (h[i] != n - 1 - i) {
      printf("data[%d] is %d, expected %d\n", i, h[i], n - 1 - i);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
