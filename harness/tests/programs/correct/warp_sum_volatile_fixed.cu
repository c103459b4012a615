// expect: clean
// One warp sums each row through shared memory, synchronising after every step.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int ROWS = 4, COLS = 32;

__global__ void row_sums(const int* matrix, int* sums) {
  __shared__ volatile int cell[COLS];
  int lane = threadIdx.x;
  cell[lane] = matrix[blockIdx.x * COLS + lane];
  __syncwarp();
  for (int half = COLS / 2; half > 0; half /= 2) {
    if (lane < half) cell[lane] = cell[lane] + cell[lane + half];
    __syncwarp();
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
  int want[ROWS] = {}, wrong = 0;
  for (int i = 0; i < ROWS * COLS; i++) want[i / COLS] += matrix[i];
  for (int r = 0; r < ROWS; r++) wrong += sums[r] != want[r];
  cudaFree(d_matrix);
  cudaFree(d_sums);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
