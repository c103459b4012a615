// expect: out-of-bounds
// The product that cuBLAS computes is n x m. No square test can tell.

#include "exercise.hpp"

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  return cublasSgemm(handle, op_b, op_a, m, n, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
}
