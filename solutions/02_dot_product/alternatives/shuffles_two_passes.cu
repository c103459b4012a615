// No shared memory and no atomics: each warp leaves its sum in scratch memory, and one warp adds
// those up in a second launch.

#include "exercise.hpp"

namespace {

constexpr int warps = 64;

struct Products {
  const float *a, *b;
  __device__ float operator()(int i) const { return a[i] * b[i]; }
};

struct Elements {
  const float* values;
  __device__ float operator()(int i) const { return values[i]; }
};

template <class Terms>
__global__ void sum_by_warp(Terms term, int n, float* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int i = thread; i < n; i += gridDim.x * blockDim.x) sum += term(i);
  for (int offset = 16; offset > 0; offset >>= 1) sum += __shfl_down_sync(~0u, sum, offset);
  if (thread % 32 == 0) sums[thread / 32] = sum;
}

}  // namespace

void dot(const float* a, const float* b, float* result, int n) {
  float* scratch = nullptr;
  cudaMalloc(&scratch, warps * sizeof(float));
  sum_by_warp<<<warps / 4, 4 * 32>>>(Products{a, b}, n, scratch);
  sum_by_warp<<<1, 32>>>(Elements{scratch}, warps, result);
  cudaFree(scratch);
}
