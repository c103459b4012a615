// expect: api-misuse
// The host pitch given to cudaMemcpy2D is in elements, so it is smaller than the row width in
// bytes.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int W = 30, H = 12;

__global__ void fill_table(int* table, size_t pitch) {
  int* row = (int*)((char*)table + blockIdx.x * pitch);
  row[threadIdx.x] = (blockIdx.x + 1) * (threadIdx.x + 1);
}

int main() {
  int table[H][W] = {};
  int* d_table;
  size_t pitch, row_bytes = W * sizeof(int);
  cudaMallocPitch(&d_table, &pitch, row_bytes, H);
  fill_table<<<H, W>>>(d_table, pitch);
  cudaMemcpy2D(table, W, d_table, pitch, row_bytes, H, cudaMemcpyDeviceToHost);  // <- here
  printf("7 x 8 = %d\n", table[6][7]);
  cudaFree(d_table);
  return 0;
}
