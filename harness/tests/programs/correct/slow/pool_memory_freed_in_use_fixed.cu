// The correct twin of faulty/pool_memory_freed_in_use.cu.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void fill(int* cells) { cells[threadIdx.x] = 7; }

int main() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int* cells;
  cudaMallocAsync(&cells, 32 * sizeof(int), stream);
  fill<<<1, 32, 0, stream>>>(cells);
  cudaFreeAsync(cells, stream);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
