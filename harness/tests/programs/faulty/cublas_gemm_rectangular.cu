// expect: api-misuse
// The leading dimension of column-major A is given as its column count, which is less than its row
// count.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cstdio>

constexpr int M = 6, N = 3, K = 4;

int main() {
  float a[M * K], b[K * N], c[M * N] = {};  // all column-major
  for (int i = 0; i < M * K; i++) a[i] = i % 5;
  for (int i = 0; i < K * N; i++) b[i] = i % 7;
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, sizeof a);
  cudaMalloc(&d_b, sizeof b);
  cudaMalloc(&d_c, sizeof c);
  cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
  cudaMemset(d_c, 0, sizeof c);
  cublasHandle_t blas;
  cublasCreate(&blas);
  const float one = 1, zero = 0;
  const cublasOperation_t op = CUBLAS_OP_N;
  cublasSgemm(blas, op, op, M, N, K, &one, d_a, K, d_b, K, &zero, d_c, M);  // <- here
  cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
  printf("last entry = %g\n", c[M * N - 1]);
  cublasDestroy(blas);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
