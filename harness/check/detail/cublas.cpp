#include "check/detail/cublas.hpp"

#include <cublas_v2.h>

#include <stdexcept>

#include "check/run.hpp"

namespace kata {

cublasContext* cublas_handle() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("could not start cuBLAS");
  return handle;
}

void detail::cublas_matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  // Read as column-major, each matrix is its transpose, and c' = b' a'.
  const float one = 1, zero = 0;
  if (cublasSgemm(cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c,
                  n) != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cublasSgemm failed");
}

}  // namespace kata
