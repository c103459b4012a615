// expect: race
// Each body stores its new position while other threads of the block are still reading the old
// positions.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int BODIES = 64;

__global__ void step(float* pos, int n, float dt) {
  int i = threadIdx.x;
  float mine = pos[i], pull = 0;
  for (int j = 0; j < n; j++) {
    float gap = pos[j] - mine;  // <- here
    pull += gap / (1 + fabsf(gap));
  }
  pos[i] = mine + dt * pull;  // <- here
}

int main() {
  float before[BODIES], after[BODIES] = {};
  for (int i = 0; i < BODIES; i++) before[i] = i * 11 % 67;
  float* d_pos;
  cudaMalloc(&d_pos, sizeof before);
  cudaMemcpy(d_pos, before, sizeof before, cudaMemcpyHostToDevice);
  step<<<1, BODIES>>>(d_pos, BODIES, 0.125f);
  cudaMemcpy(after, d_pos, sizeof after, cudaMemcpyDeviceToHost);
  printf("last body at %g\n", after[BODIES - 1]);
  cudaFree(d_pos);
  return 0;
}
