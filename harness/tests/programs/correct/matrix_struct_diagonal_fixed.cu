// expect: clean
// Extracts a diagonal through a struct whose inner pointer refers to a device copy.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

constexpr int N = 16;

struct Matrix {
  int rows, cols;
  float* cells;
};

__global__ void diagonal(const Matrix* m, float* out) {
  int i = threadIdx.x;
  if (i < m->rows) out[i] = m->cells[i * m->cols + i];
}

int main() {
  std::vector<float> cells(N * N);
  for (int i = 0; i < N * N; i++) cells[i] = i;
  Matrix m = {N, N, nullptr};
  cudaMalloc(&m.cells, N * N * sizeof(float));
  cudaMemcpy(m.cells, cells.data(), N * N * sizeof(float), cudaMemcpyHostToDevice);
  Matrix* d_m;
  float out[N] = {}, *d_out;
  cudaMalloc(&d_m, sizeof m);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_m, &m, sizeof m, cudaMemcpyHostToDevice);
  diagonal<<<1, N>>>(d_m, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += out[i] != cells[i * N + i];
  cudaFree(m.cells);
  cudaFree(d_m);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
