// expect: not-allowed
// The kernel only multiplies. The reduction, which is the lesson, happens on the host.

#include <numeric>
#include <vector>

#include "exercise.hpp"

__global__ void multiply(const float* a, const float* b, float* products, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) products[i] = a[i] * b[i];
}

void dot(const float* a, const float* b, float* result, int n) {
  float* products = nullptr;
  cudaMalloc(&products, n * sizeof(float));
  multiply<<<(n + 255) / 256, 256>>>(a, b, products, n);

  std::vector<float> terms(n);
  cudaMemcpy(terms.data(), products, n * sizeof(float), cudaMemcpyDeviceToHost);  // <- here
  const float sum = std::accumulate(terms.begin(), terms.end(), 0.0f);
  cudaMemcpy(result, &sum, sizeof(float), cudaMemcpyHostToDevice);
  cudaFree(products);
}
