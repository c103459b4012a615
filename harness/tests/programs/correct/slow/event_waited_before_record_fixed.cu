// Records the event and then waits for it.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void produce(int* values) { values[threadIdx.x] = threadIdx.x; }

__global__ void consume(const int* values, int* out) { out[threadIdx.x] = 2 * values[threadIdx.x]; }

int main() {
  int *d_values, *d_out, out[N];
  cudaStream_t first, second;
  cudaEvent_t ready;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&ready);
  cudaMalloc(&d_values, sizeof out);
  cudaMalloc(&d_out, sizeof out);
  produce<<<1, N, 0, first>>>(d_values);
  cudaEventRecord(ready, first);
  cudaStreamWaitEvent(second, ready);
  consume<<<1, N, 0, second>>>(d_values, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = out[N - 1] != 2 * (N - 1);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
