// expect: clean
// One n-body step in a single block; all reads finish before any position changes.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int BODIES = 64;

__global__ void step(float* pos, int n, float dt) {
  int i = threadIdx.x;
  float mine = pos[i], pull = 0;
  for (int j = 0; j < n; j++) {
    float gap = pos[j] - mine;
    pull += gap / (1 + fabsf(gap));
  }
  __syncthreads();
  pos[i] = mine + dt * pull;
}

int main() {
  float before[BODIES], after[BODIES] = {};
  for (int i = 0; i < BODIES; i++) before[i] = i * 11 % 67;
  float* d_pos;
  cudaMalloc(&d_pos, sizeof before);
  cudaMemcpy(d_pos, before, sizeof before, cudaMemcpyHostToDevice);
  step<<<1, BODIES>>>(d_pos, BODIES, 0.125f);
  cudaMemcpy(after, d_pos, sizeof after, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < BODIES; i++) {
    float pull = 0;
    for (int j = 0; j < BODIES; j++) {
      float gap = before[j] - before[i];
      pull += gap / (1 + fabsf(gap));
    }
    wrong += !(fabsf(after[i] - (before[i] + 0.125f * pull)) < 1e-3f);
  }
  cudaFree(d_pos);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
