// expect: race.freed-in-use
// cudaFree does not wait when the memory came from cudaMallocAsync.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void fill(int* cells) {
  cells[threadIdx.x] = 7;  // <- here
}

int main() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int* cells;
  cudaMallocAsync(&cells, 32 * sizeof(int), stream);
  fill<<<1, 32, 0, stream>>>(cells);
  cudaFree(cells);  // <- here
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
