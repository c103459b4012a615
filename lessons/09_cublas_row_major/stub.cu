// Lesson 9: this call would be right if the matrices were column-major. They are row-major.
// Repair it, for any transposes and leading dimensions.
//
// Budget: one call of cuBLAS and nothing else: no kernel of your own, no copy, no allocation.
// Check your answer with `kata check 9`; if you are stuck, `kata hint`.

#include "exercise.hpp"

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  // TODO: what does cuBLAS see when it is given a row-major matrix?
  return cublasSgemm(handle, op_a, op_b, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
}
