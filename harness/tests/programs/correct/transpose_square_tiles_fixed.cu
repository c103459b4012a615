// expect: clean
// Tiled transpose with a barrier between filling and reading the tile.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 32, TILE = 16;

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x0 = blockIdx.x * TILE, y0 = blockIdx.y * TILE;
  tile[ty][tx] = in[(y0 + ty) * n + x0 + tx];
  __syncthreads();
  out[(x0 + ty) * n + y0 + tx] = tile[tx][ty];
}

int main() {
  static float in[N * N], out[N * N];
  for (int i = 0; i < N * N; i++) in[i] = i;
  float *d_in, *d_out;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(d_in, d_out, N);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N * N; i++) wrong += out[i % N * N + i / N] != in[i];
  cudaFree(d_in);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
