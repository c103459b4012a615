// expect: race.copy-in-flight
// __syncthreads does not wait for cp.async, so the tile is read before it has arrived.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void mirror(const int* in, int* out) {
  __shared__ int tile[N];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &in[t], sizeof(int));  // <- here
  __pipeline_commit();
  __syncthreads();
  out[t] = tile[N - 1 - t] + 1;  // <- here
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
