// Clears the tally in the stream that then adds to it.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128;

__global__ void bump(int* tally) { tally[threadIdx.x] += threadIdx.x; }

int main() {
  int *d_tally, tally[N];
  cudaStream_t work;
  cudaStreamCreateWithFlags(&work, cudaStreamNonBlocking);
  cudaMalloc(&d_tally, sizeof tally);
  cudaMemsetAsync(d_tally, 0, sizeof tally, work);
  bump<<<1, N, 0, work>>>(d_tally);
  cudaStreamSynchronize(work);
  cudaMemcpy(tally, d_tally, sizeof tally, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= tally[i] != i;
  cudaFree(d_tally);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
