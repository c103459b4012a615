// expect: wrong-result
// When memory runs out it skips the work, but reports success. The caller goes on with the old y.

#include "exercise.hpp"

constexpr int block_size = 256;

/// x, y: n floats each, in device memory.
__global__ void saxpy_kernel(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];  // The last block hangs over the end.
}

/// x, y: n floats each, in host memory.
cudaError_t saxpy(float a, const float* x, float* y, int n) {
  const size_t bytes = n * sizeof(float);
  float* device_x = nullptr;
  float* device_y = nullptr;

  // Each step runs only if all before it succeeded, so `status` keeps the first error.
  cudaError_t status = cudaMalloc(&device_x, bytes);
  if (status == cudaSuccess) status = cudaMalloc(&device_y, bytes);
  if (status == cudaSuccess) status = cudaMemcpy(device_x, x, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = cudaMemcpy(device_y, y, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) {
    const int blocks = (n + block_size - 1) / block_size;  // Rounded up.
    saxpy_kernel<<<blocks, block_size>>>(a, device_x, device_y, n);
    status = cudaGetLastError();  // A launch returns nothing, so ask whether it was accepted.
  }
  // This copy waits for the kernel, and reports an error that the kernel met while running.
  if (status == cudaSuccess) status = cudaMemcpy(y, device_y, bytes, cudaMemcpyDeviceToHost);

  cudaFree(device_x);  // Freeing a null pointer does nothing.
  cudaFree(device_y);
  return cudaSuccess;
}
