/// @file
/// cuBLAS's general matrix product: single, batched and strided, in every real type.
#include "simulator/runtime/blas/routine.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;
using namespace kata::sim::runtime::blas;

namespace {

/// C = alpha * op(A) * op(B) + beta * C, where op(A) is m × k and op(B) is k × n.
struct Product {
  cublasOperation_t transa, transb;
  Index m, n, k;
  Array alpha, a;
  Index lda;
  Array b;
  Index ldb;
  Array beta, c;
  Index ldc;
};

struct Batch {
  Index count = 1;
  bool of_pointers = false;  ///< A, B and C are arrays of pointers, themselves on the device.
  long long a_stride = 0, b_stride = 0, c_stride = 0;
};

Batch pointer_batch(Index count) { return {count, true}; }

Operand batch_member(const OperationPtr& operation, Operand all, const Batch& batch,
                     long long stride, Index index) {
  all.array = batch.of_pointers ? read_pointer(operation, all.array, index)
                                : all.array.advanced(index * stride);
  return all;
}

void gemm(const Context& context, const Product& p, const Batch& batch = {}) {
  check_size("m", p.m);
  check_size("n", p.n);
  check_size("k", p.k);
  check_size("batchCount", batch.count);
  const Operand a = matrix(p.a, p.m, p.k, p.lda, "lda", is_transposed("transa", p.transa));
  const Operand b = matrix(p.b, p.k, p.n, p.ldb, "ldb", is_transposed("transb", p.transb));
  const Operand c = matrix(p.c, p.m, p.n, p.ldc, "ldc");
  if (p.m == 0 || p.n == 0 || batch.count == 0) return;
  const Scalar alpha(context, p.alpha), beta(context, p.beta);
  run(context, [=](const OperationPtr& operation) {
    const double alpha_value = alpha.get(operation), beta_value = beta.get(operation);
    for (Index i = 0; i < batch.count; ++i) {
      const Operand a_i = batch_member(operation, a, batch, batch.a_stride, i);
      const Operand b_i = batch_member(operation, b, batch, batch.b_stride, i);
      const Operand c_i = batch_member(operation, c, batch, batch.c_stride, i);
      multiply_add(operation, alpha_value, a_i, b_i, beta_value, c_i);
    }
  });
}

/// The type of alpha and beta.
cudaDataType scale_type(cublasComputeType_t compute) {
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return CUDA_R_16F;
  if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC) return CUDA_R_64F;
  if (compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC) return CUDA_R_32I;
  return CUDA_R_32F;
}

bool is_offered(cudaDataType scale, cudaDataType input, cudaDataType output) {
  if (scale == CUDA_R_32I) return input == CUDA_R_8I && output == CUDA_R_32I;
  if (scale != CUDA_R_32F) return input == scale && output == scale;
  if (input == CUDA_R_16F || input == CUDA_R_16BF) return output == input || output == CUDA_R_32F;
  return (input == CUDA_R_32F || input == CUDA_R_8I) && output == CUDA_R_32F;
}

void mixed_gemm(const Context& context, const Product& p, const Batch& batch = {}) {
  for (const Array& array : {p.a, p.b, p.c}) size_of(array.type);
  if (p.a.type != p.b.type || !is_offered(p.alpha.type, p.a.type, p.c.type))
    misuse("blas-types").refuse(cudaErrorNotSupported);
  gemm(context, p, batch);
}

}  // namespace

extern "C" {

// All the forms name their arguments alike.
#define KATA_PRODUCT(scale, a_type, b_type, c_type)                                            \
  Product {                                                                                    \
    transa, transb, m, n, k, {"alpha", alpha, scale}, {"A", a, a_type}, lda, {"B", b, b_type}, \
        ldb, {"beta", beta, scale}, {"C", c, c_type}, ldc                                      \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KATA_BLAS_GEMM(Int, W, T, S, type)                                                         \
  cublasStatus_t cublas##S##gemm##W(cublasHandle_t handle, cublasOperation_t transa,               \
                                    cublasOperation_t transb, Int m, Int n, Int k, const T* alpha, \
                                    const T* a, Int lda, const T* b, Int ldb, const T* beta, T* c, \
                                    Int ldc) {                                                     \
    return status_of("cublas" #S "gemm" #W, [&] {                                                  \
      gemm(resolve<Context>(handle), KATA_PRODUCT(type, type, type, type));                        \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##gemmBatched##W(                                                        \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const T* alpha, const T* const a[], Int lda, const T* const b[], Int ldb,             \
      const T* beta, T* const c[], Int ldc, Int count) {                                           \
    return status_of(__func__, [&] {                                                               \
      gemm(resolve<Context>(handle), KATA_PRODUCT(type, type, type, type), pointer_batch(count));  \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##gemmStridedBatched##W(                                                 \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const T* alpha, const T* a, Int lda, long long a_stride, const T* b, Int ldb,         \
      long long b_stride, const T* beta, T* c, Int ldc, long long c_stride, Int count) {           \
    return status_of(__func__, [&] {                                                               \
      gemm(resolve<Context>(handle), KATA_PRODUCT(type, type, type, type),                         \
           {count, false, a_stride, b_stride, c_stride});                                          \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_GEMM, __half, H, CUDA_R_16F)
KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_GEMM, float, S, CUDA_R_32F)
KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_GEMM, double, D, CUDA_R_64F)

#define KATA_BLAS_MIXED(Int, W, ...)                                                               \
  cublasStatus_t cublasSgemmEx##W(                                                                 \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const float* alpha, const void* a, cudaDataType a_type, Int lda, const void* b,       \
      cudaDataType b_type, Int ldb, const float* beta, void* c, cudaDataType c_type, Int ldc) {    \
    return status_of(__func__, [&] {                                                               \
      mixed_gemm(resolve<Context>(handle), KATA_PRODUCT(CUDA_R_32F, a_type, b_type, c_type));      \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublasGemmEx##W(                                                                  \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const void* alpha, const void* a, cudaDataType a_type, Int lda, const void* b,        \
      cudaDataType b_type, Int ldb, const void* beta, void* c, cudaDataType c_type, Int ldc,       \
      cublasComputeType_t compute, cublasGemmAlgo_t) {                                             \
    return status_of(__func__, [&] {                                                               \
      mixed_gemm(resolve<Context>(handle),                                                         \
                 KATA_PRODUCT(scale_type(compute), a_type, b_type, c_type));                       \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublasGemmBatchedEx##W(                                                           \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const void* alpha, const void* const a[], cudaDataType a_type, Int lda,               \
      const void* const b[], cudaDataType b_type, Int ldb, const void* beta, void* const c[],      \
      cudaDataType c_type, Int ldc, Int count, cublasComputeType_t compute, cublasGemmAlgo_t) {    \
    return status_of(__func__, [&] {                                                               \
      mixed_gemm(resolve<Context>(handle),                                                         \
                 KATA_PRODUCT(scale_type(compute), a_type, b_type, c_type), pointer_batch(count)); \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublasGemmStridedBatchedEx##W(                                                    \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,     \
      Int k, const void* alpha, const void* a, cudaDataType a_type, Int lda, long long a_stride,   \
      const void* b, cudaDataType b_type, Int ldb, long long b_stride, const void* beta, void* c,  \
      cudaDataType c_type, Int ldc, long long c_stride, Int count, cublasComputeType_t compute,    \
      cublasGemmAlgo_t) {                                                                          \
    return status_of(__func__, [&] {                                                               \
      mixed_gemm(resolve<Context>(handle),                                                         \
                 KATA_PRODUCT(scale_type(compute), a_type, b_type, c_type),                        \
                 {count, false, a_stride, b_stride, c_stride});                                    \
    });                                                                                            \
  }

KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_MIXED)

#undef KATA_BLAS_MIXED
#undef KATA_BLAS_GEMM
#undef KATA_PRODUCT

}  // extern "C"
