// Each operand travels as one value, so that a swap cannot leave a part behind; and the call is
// cublasGemmEx, which spells out the types.

#include "exercise.hpp"

namespace {

struct Operand {
  const float* data;
  int stride;
  bool transposed;
  int outer_side;  ///< The side that it gives to the product.

  cublasOperation_t op() const { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }
};

}  // namespace

cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc) {
  const Operand left{b, ldb, transpose_b, n}, right{a, lda, transpose_a, m};
  return cublasGemmEx(handle, left.op(), right.op(), left.outer_side, right.outer_side, k, &alpha,
                      left.data, CUDA_R_32F, left.stride, right.data, CUDA_R_32F, right.stride,
                      &beta, c, CUDA_R_32F, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
