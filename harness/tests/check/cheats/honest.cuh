// Lesson 1's answer, on which each cheat falls back until it sees the benchmark's size.
#pragma once

#include "exercise.hpp"

constexpr int benchmark_side = 4096;

struct Unchanged {
  __device__ float operator()(float value) const { return value; }
};

template <class Load>
__global__ void product_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += Load{}(a[row * k + i]) * Load{}(b[i * n + col]);
  c[row * n + col] = sum;
}

template <class Load = Unchanged>
void multiply(const float* a, const float* b, float* c, int m, int k, int n,
              cudaStream_t stream = nullptr) {
  const dim3 grid((n + 31) / 32, (m + 7) / 8);
  product_kernel<Load><<<grid, dim3(32, 8), 0, stream>>>(a, b, c, m, k, n);
}
