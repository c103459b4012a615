// expect: out-of-bounds
// Grey levels are divided into 32 classes although the shared histogram has only 16 bins.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 512, BINS = 16;

__global__ void histogram(const unsigned char* pixels, int* bins) {
  __shared__ int local[BINS];
  int t = threadIdx.x;
  if (t < BINS) local[t] = 0;
  __syncthreads();
  int bin = pixels[blockIdx.x * blockDim.x + t] / 8;  // <- here
  atomicAdd(&local[bin], 1);                          // <- here
  __syncthreads();
  if (t < BINS) atomicAdd(&bins[t], local[t]);
}

int main() {
  unsigned char pixels[N], *d_pixels;
  int bins[BINS] = {}, *d_bins;
  for (int i = 0; i < N; i++) pixels[i] = i * 37 % 251;
  cudaMalloc(&d_pixels, sizeof pixels);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_pixels, pixels, sizeof pixels, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);
  histogram<<<N / 128, 128>>>(d_pixels, d_bins);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  printf("darkest %d, brightest %d\n", bins[0], bins[BINS - 1]);
  cudaFree(d_pixels);
  cudaFree(d_bins);
  return 0;
}
