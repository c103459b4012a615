// expect: over-budget
// Right, but it computes into a column-major buffer and then transposes that into c: an allocation
// and a pass over memory that swapping the operands makes needless.

#include "exercise.hpp"

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_N : CUBLAS_OP_T;
  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_N : CUBLAS_OP_T;
  const float zero = 0;
  float* product = nullptr;
  cudaMalloc(&product, sizeof(float) * m * n);
  cublasSgemm(handle, op_a, op_b, m, n, k, &alpha, a, lda, b, ldb, &zero, product, m);
  const float one = 1;
  const cublasStatus_t status =
      cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, &one, product, m, &beta, c, ldc, c, ldc);
  cudaFree(product);
  return status;
}
