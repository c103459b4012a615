// What a toolchain must compile and run before kata relies on it. If anything goes wrong, it says
// what in the file that its argument names, and exits with 1.

#include <cublas_v2.h>

#include <cmath>
#include <cstdio>

constexpr int count = 32;

__global__ void roots_kernel(float* roots) { roots[threadIdx.x] = sqrtf(threadIdx.x); }

const char* find_fault() {
  float* roots = nullptr;
  if (const cudaError_t error = cudaMalloc(&roots, count * sizeof(float)))
    return cudaGetErrorName(error);
  roots_kernel<<<1, count>>>(roots);
  float root = 0;
  cudaError_t error = cudaGetLastError();
  if (!error) error = cudaMemcpy(&root, roots + 25, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(roots);
  if (error) return cudaGetErrorName(error);
  return std::fabs(root - 5.0f) <= 1e-6f ? nullptr : "its result is wrong";
}

int main(int, char** arguments) {
  const char* fault = find_fault();
  if (fault == nullptr) return 0;
  if (std::FILE* file = std::fopen(arguments[1], "w")) {
    std::fputs(fault, file);
    std::fclose(file);
  }
  return 1;
}
