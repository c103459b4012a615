// expect: race
// Many threads bump the same global bins with a plain increment, so counts are lost.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 1000, FACES = 6;

__global__ void count_rolls(const int* rolls, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bins[rolls[i]]++;  // <- here
}

int main() {
  int rolls[N], bins[FACES] = {};
  for (int i = 0; i < N; i++) rolls[i] = (i * i + i / 7) % FACES;
  int *d_rolls, *d_bins;
  cudaMalloc(&d_rolls, sizeof rolls);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_rolls, rolls, sizeof rolls, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);
  count_rolls<<<(N + 255) / 256, 256>>>(d_rolls, d_bins, N);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  for (int f = 0; f < FACES; f++) printf("face %d: %d\n", f + 1, bins[f]);
  cudaFree(d_rolls);
  cudaFree(d_bins);
  return 0;
}
