// Tries a block that is too large, reads the error, and halves the block until the launch is taken.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 2048;

__global__ void number(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i;
}

int main() {
  int *d_out, out[N];
  cudaMalloc(&d_out, sizeof out);
  for (int threads = N; threads > 0; threads /= 2) {
    number<<<N / threads, threads>>>(d_out);
    if (cudaGetLastError() == cudaSuccess) break;
  }
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= out[i] != i;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
