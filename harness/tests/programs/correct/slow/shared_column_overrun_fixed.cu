// Stops at the last column.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int SIDE = 8;

__global__ void step_right(int* out) {
  __shared__ int tile[SIDE][SIDE];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = 100 * y + x;
  __syncthreads();
  if (y == SIDE - 1) return;
  int right = tile[y][min(x + 1, SIDE - 1)];
  out[y * SIDE + x] = right + tile[y + 1][x];
}

int main() {
  int *d_out, out[(SIDE - 1) * SIDE];
  cudaMalloc(&d_out, sizeof out);
  step_right<<<1, dim3(SIDE, SIDE)>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int y = 0; y < SIDE - 1; y++)
    for (int x = 0; x < SIDE; x++)
      wrong |= out[y * SIDE + x] != 200 * y + 100 + x + (x + 1 < SIDE ? x + 1 : x);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
