// One allocation holds both arrays and frees itself; errors return early; the grid strides.

#include <memory>

#include "exercise.hpp"

#define RETURN_IF_FAILED(call) \
  if (const cudaError_t error = (call); error != cudaSuccess) return error

namespace {

__global__ void update(float a, const float* x, float* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = fmaf(a, x[i], y[i]);
}

}  // namespace

cudaError_t saxpy(float a, const float* x, float* y, int n) {
  const size_t bytes = sizeof(float) * n;
  float* both = nullptr;
  RETURN_IF_FAILED(cudaMalloc(&both, 2 * bytes));
  const std::unique_ptr<void, decltype(&cudaFree)> owner(both, cudaFree);

  RETURN_IF_FAILED(cudaMemcpy(both, x, bytes, cudaMemcpyDefault));
  RETURN_IF_FAILED(cudaMemcpy(both + n, y, bytes, cudaMemcpyDefault));
  update<<<n / 1024 + 1, 128>>>(a, both, both + n, n);
  RETURN_IF_FAILED(cudaPeekAtLastError());
  RETURN_IF_FAILED(cudaDeviceSynchronize());
  return cudaMemcpy(y, both + n, bytes, cudaMemcpyDefault);
}
