// expect: out-of-bounds.constant-subscript
// The fourth weight is stored in a local array of three.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void blend(int* out) {
  int weights[3];
  int samples[4];
  for (int k = 0; k < 4; k++) samples[k] = threadIdx.x + k;
  weights[0] = 1;
  weights[1] = 3;
  weights[2] = 3;
  weights[3] = 1;  // <- here
  out[threadIdx.x] = weights[0] * samples[0] + weights[1] * samples[1] + weights[2] * samples[2] +
                     weights[3] * samples[3];  // <- here
}

int main() {
  int *d_out, out[32];
  cudaMalloc(&d_out, sizeof out);
  blend<<<1, 32>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int t = 0; t < 32; t++) wrong |= out[t] != 8 * t + 12;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
