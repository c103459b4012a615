// expect: race
// With no second barrier in the tile loop, fast threads load the next tiles while slow ones still
// read the old.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 32, TILE = 16;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float acc = 0;
  for (int base = 0; base < n; base += TILE) {
    left[ty][tx] = a[row * n + base + tx];     // <- here
    right[ty][tx] = b[(base + ty) * n + col];  // <- here
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += left[ty][k] * right[k][tx];  // <- here
  }
  c[row * n + col] = acc;
}

int main() {
  static float a[N * N], b[N * N], c[N * N];
  for (int i = 0; i < N * N; i++) a[i] = i % 5, b[i] = i % 7;
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_b, sizeof b);
  cudaMalloc(&d_c, sizeof c);
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
  multiply<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(d_a, d_b, d_c, N);
  cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
  printf("c[0][0] = %g\n", c[0]);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
