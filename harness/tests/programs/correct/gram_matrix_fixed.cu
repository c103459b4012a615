// expect: clean
// Computes transpose(A) * A in tiles; every thread loads and only the final store is guarded.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int H = 16, W = 10, TILE = 8;

__global__ void gram(const float* a, float* g, int h, int w) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  int left_col = blockIdx.y * TILE + tx;
  float acc = 0;
  for (int base = 0; base < h; base += TILE) {
    left[ty][tx] = left_col < w ? a[(base + ty) * w + left_col] : 0;
    right[ty][tx] = col < w ? a[(base + ty) * w + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += left[k][ty] * right[k][tx];
    __syncthreads();
  }
  if (row < w && col < w) g[row * w + col] = acc;
}

int main() {
  float a[H * W], g[W * W] = {};
  for (int i = 0; i < H * W; i++) a[i] = i % 7;
  float *d_a, *d_g;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_g, sizeof g);
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  int tiles = (W + TILE - 1) / TILE;
  gram<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(d_a, d_g, H, W);
  cudaMemcpy(g, d_g, sizeof g, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < W * W; i++) {
    float want = 0;
    for (int k = 0; k < H; k++) want += a[k * W + i / W] * a[k * W + i % W];
    wrong += g[i] != want;
  }
  cudaFree(d_a);
  cudaFree(d_g);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
