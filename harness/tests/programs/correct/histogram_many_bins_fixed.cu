// expect: clean
// A 14,000-bin shared histogram that opts in to more than 48 KiB of shared memory.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 1024, BINS = 14000;

__global__ void histogram(const int* keys, int* bins, int n, int bin_count) {
  extern __shared__ int local[];
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x) local[b] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&local[keys[i]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x) bins[b] += local[b];
}

int main() {
  static int keys[N], bins[BINS];
  for (int i = 0; i < N; i++) keys[i] = i * i % BINS;
  int *d_keys, *d_bins;
  cudaMalloc(&d_keys, sizeof keys);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_keys, keys, sizeof keys, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);
  int shared_bytes = BINS * sizeof(int);
  cudaFuncSetAttribute(histogram, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  histogram<<<1, 256, shared_bytes>>>(d_keys, d_bins, N, BINS);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  static int want[BINS];
  for (int i = 0; i < N; i++) want[keys[i]]++;
  int wrong = 0;
  for (int b = 0; b < BINS; b++) wrong += bins[b] != want[b];
  cudaFree(d_keys);
  cudaFree(d_bins);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
