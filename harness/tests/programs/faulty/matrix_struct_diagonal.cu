// expect: host-pointer
// The struct is copied to the device, but the pointer inside it still refers to host memory.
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
  if (i < m->rows) out[i] = m->cells[i * m->cols + i];  // <- here
}

int main() {
  std::vector<float> cells(N * N);
  for (int i = 0; i < N * N; i++) cells[i] = i;
  Matrix m = {N, N, cells.data()};
  Matrix* d_m;
  float out[N] = {}, *d_out;
  cudaMalloc(&d_m, sizeof m);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_m, &m, sizeof m, cudaMemcpyHostToDevice);  // <- here
  diagonal<<<1, N>>>(d_m, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  printf("last diagonal entry = %g\n", out[N - 1]);
  cudaFree(d_m);
  cudaFree(d_out);
  return 0;
}
