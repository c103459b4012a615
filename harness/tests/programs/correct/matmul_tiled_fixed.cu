// expect: clean
// Tiled matrix product with a barrier after loading and another after using each tile.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 32, TILE = 16;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float acc = 0;
  for (int base = 0; base < n; base += TILE) {
    left[ty][tx] = a[row * n + base + tx];
    right[ty][tx] = b[(base + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += left[ty][k] * right[k][tx];
    __syncthreads();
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
  int wrong = 0;
  for (int i = 0; i < N * N; i++) {
    float want = 0;
    for (int k = 0; k < N; k++) want += a[i / N * N + k] * b[k * N + i % N];
    wrong += c[i] != want;
  }
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
