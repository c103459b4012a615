// Reads the float4 on a 16-byte boundary.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void four_sum(float* out, int start) {
  __align__(16) float history[8];
  for (int k = 0; k < 8; k++) history[k] = threadIdx.x;
  float4 v = *reinterpret_cast<float4*>(&history[start]);
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

int main() {
  float *d_out, out[32];
  cudaMalloc(&d_out, sizeof out);
  four_sum<<<1, 32>>>(d_out, 4);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int t = 0; t < 32; t++) wrong |= out[t] != 4 * t;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
