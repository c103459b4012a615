// expect: race.host-reads-in-flight
// Queueing a host function does not make the host wait for the stream.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void fill(int* cells) { cells[threadIdx.x] = 7; }

void CUDART_CB done(void*) {}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *cells, *pinned;
  cudaMalloc(&cells, 32 * sizeof(int));
  cudaMallocHost(&pinned, 32 * sizeof(int));
  fill<<<1, 32, 0, stream>>>(cells);
  cudaMemcpyAsync(pinned, cells, 32 * sizeof(int), cudaMemcpyDeviceToHost, stream);  // <- here
  cudaLaunchHostFunc(stream, done, nullptr);
  puts(pinned[0] == 7 ? "ok" : "wrong");  // <- here
  cudaDeviceSynchronize();
}
