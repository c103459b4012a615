// Sets the __device__ variable with cudaMemcpyToSymbol.
#include <cuda_runtime.h>
#include <cstdio>

__device__ int gain;

__global__ void amplify(int* out) { out[threadIdx.x] = gain * threadIdx.x; }

int main() {
  int *d_out, out[32], wanted = 5;
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpyToSymbol(gain, &wanted, sizeof wanted);
  amplify<<<1, 32>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = out[31] != 31 * wanted;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
