// Waits for the asynchronous copies before the barrier.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void mirror(const int* in, int* out) {
  __shared__ int tile[N];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &in[t], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[t] = tile[N - 1 - t] + 1;
}

int main() {
  int values[N], *d_in, *d_out;
  for (int i = 0; i < N; i++) values[i] = i;
  cudaMalloc(&d_in, sizeof values);
  cudaMalloc(&d_out, sizeof values);
  cudaMemcpy(d_in, values, sizeof values, cudaMemcpyHostToDevice);
  mirror<<<1, N>>>(d_in, d_out);
  cudaMemcpy(values, d_out, sizeof values, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= values[i] != N - i;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
