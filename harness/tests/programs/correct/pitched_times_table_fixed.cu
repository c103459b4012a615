// expect: clean
// Fills a pitched multiplication table and fetches it with both pitches in bytes.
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
  cudaMemcpy2D(table, row_bytes, d_table, pitch, row_bytes, H, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) wrong += table[y][x] != (y + 1) * (x + 1);
  cudaFree(d_table);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
