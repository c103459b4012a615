// expect: out-of-bounds.stack-variable
// Sixteen ints are copied into a stack array of eight, which overruns within the frame.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 16;

__global__ void number(int* out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  int* d_out;
  int head[N / 2];
  volatile int notes[64] = {};
  cudaMalloc(&d_out, N * sizeof(int));
  number<<<1, N>>>(d_out);
  cudaMemcpy(head, d_out, N * sizeof(int), cudaMemcpyDeviceToHost);  // <- here
  bool wrong = head[7] != 7 || notes[63] != 0;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
