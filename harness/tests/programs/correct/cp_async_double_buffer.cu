// expect: clean
// Double-buffered 16-byte cp.async copies through cuda_pipeline.h, consumed by other threads.
#include <cuda_pipeline.h>
#include <cstdio>
#include <vector>

constexpr int THREADS = 64, TILE = 4 * THREADS, TILES = 5, BLOCKS = 2;

__global__ void columnSums(const float* in, float* out) {
  __shared__ __align__(16) float stage[2][TILE];
  const int t = threadIdx.x;
  const float* mine = in + blockIdx.x * TILES * TILE;

  __pipeline_memcpy_async(&stage[0][4 * t], &mine[4 * t], 16);
  __pipeline_commit();
  float acc = 0.0f;
  for (int k = 0; k < TILES; ++k) {
    if (k + 1 < TILES)
      __pipeline_memcpy_async(&stage[(k + 1) & 1][4 * t], &mine[(k + 1) * TILE + 4 * t], 16);
    __pipeline_commit();       // an empty batch on the last round
    __pipeline_wait_prior(1);  // tile k has landed; tile k + 1 may be in flight
    __syncthreads();
    for (int j = t; j < TILE; j += THREADS) acc += (k + 1) * stage[k & 1][j];
    __syncthreads();
  }
  out[blockIdx.x * THREADS + t] = acc;
}

int main() {
  const int n = BLOCKS * TILES * TILE, outputs = BLOCKS * THREADS;
  std::vector<float> h(n), want(outputs, 0.0f), got(outputs);
  for (int i = 0; i < n; ++i) {
    h[i] = (float)(i % 19);
    want[i / (TILES * TILE) * THREADS + i % THREADS] += (i / TILE % TILES + 1) * h[i];
  }
  float *in, *out;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, outputs * sizeof(float));
  cudaMemcpy(in, h.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  columnSums<<<BLOCKS, THREADS>>>(in, out);
  cudaMemcpy(got.data(), out, outputs * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  for (int i = 0; i < outputs; ++i) {
    if (got[i] != want[i]) {
      printf("out[%d] is %g, expected %g\n", i, got[i], want[i]);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
