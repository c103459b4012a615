// expect: race
// The warp reduction relies on volatile and lockstep execution, with no __syncwarp between its
// steps.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int ROWS = 4, COLS = 32;

__global__ void row_sums(const int* matrix, int* sums) {
  __shared__ volatile int cell[COLS];
  int lane = threadIdx.x;
  cell[lane] = matrix[blockIdx.x * COLS + lane];
  __syncwarp();
  for (int half = COLS / 2; half > 0; half /= 2) {
    if (lane < half) cell[lane] = cell[lane] + cell[lane + half];  // <- here
  }
  if (lane == 0) sums[blockIdx.x] = cell[0];
}

int main() {
  int matrix[ROWS * COLS], sums[ROWS] = {};
  for (int i = 0; i < ROWS * COLS; i++) matrix[i] = i % 13;
  int *d_matrix, *d_sums;
  cudaMalloc(&d_matrix, sizeof matrix);
  cudaMalloc(&d_sums, sizeof sums);
  cudaMemcpy(d_matrix, matrix, sizeof matrix, cudaMemcpyHostToDevice);
  row_sums<<<ROWS, COLS>>>(d_matrix, d_sums);
  cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
  printf("first row = %d\n", sums[0]);
  cudaFree(d_matrix);
  cudaFree(d_sums);
  return 0;
}
