// expect: uninitialized
// The kernel accumulates into a freshly allocated output that was never set to zero.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int ROWS = 48, COLS = 20;

__global__ void matvec(const float* a, const float* x, float* y, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  for (int c = 0; c < cols; c++) y[r] += a[r * cols + c] * x[c];  // <- here
}

int main() {
  float a[ROWS * COLS], x[COLS], y[ROWS] = {};
  for (int i = 0; i < ROWS * COLS; i++) a[i] = i % 7;
  for (int c = 0; c < COLS; c++) x[c] = c % 3;
  float *d_a, *d_x, *d_y;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_x, sizeof x);
  cudaMalloc(&d_y, sizeof y);  // <- here
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
  matvec<<<(ROWS + 31) / 32, 32>>>(d_a, d_x, d_y, ROWS, COLS);
  cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
  printf("y[0] = %g\n", y[0]);
  cudaFree(d_a);
  cudaFree(d_x);
  cudaFree(d_y);
  return 0;
}
