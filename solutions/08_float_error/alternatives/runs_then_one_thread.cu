// No tree at all: each thread adds a run of terms in double, and one thread adds the runs in order.

#include "exercise.hpp"

constexpr int blocks = 16, threads = 256, runs = blocks * threads;

__global__ void add_runs(const float* x, double* sums, int n, long long length) {
  const int run = blockIdx.x * threads + threadIdx.x;
  double sum = 0.0;
  for (long long i = run * length; i < n && i < (run + 1) * length; ++i) sum += x[i];
  sums[run] = sum;
}

__global__ void add_sums(const double* sums, float* result) {
  double sum = 0.0;
  for (int run = 0; run < runs; ++run) sum += sums[run];
  *result = static_cast<float>(sum);
}

void accurate_sum(const float* x, float* result, int n) {
  double* sums = nullptr;
  cudaMalloc(&sums, runs * sizeof(double));
  add_runs<<<blocks, threads>>>(x, sums, n, (n - 1) / runs + 1);
  add_sums<<<1, 1>>>(sums, result);
  cudaFree(sums);
}
