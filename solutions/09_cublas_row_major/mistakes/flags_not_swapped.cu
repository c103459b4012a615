// expect: wrong-result
// The matrices changed places and their flags did not. It passes whenever the two flags are equal.

#include "exercise.hpp"

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  return cublasSgemm(handle, op_a, op_b, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
}
