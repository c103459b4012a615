// expect: wrong-result
// Asking cuBLAS to transpose a and b does undo its view of them. But it writes c column-major, and
// has no flag for that, so the result comes out transposed.

#include "exercise.hpp"

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_N : CUBLAS_OP_T;
  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_N : CUBLAS_OP_T;
  return cublasSgemm(handle, op_a, op_b, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
}
