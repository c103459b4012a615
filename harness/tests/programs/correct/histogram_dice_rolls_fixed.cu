// expect: clean
// Counts dice rolls with atomic increments.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 1000, FACES = 6;

__global__ void count_rolls(const int* rolls, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[rolls[i]], 1);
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
  int want[FACES] = {}, wrong = 0;
  for (int i = 0; i < N; i++) want[rolls[i]]++;
  for (int f = 0; f < FACES; f++) wrong += bins[f] != want[f];
  cudaFree(d_rolls);
  cudaFree(d_bins);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
