// What lesson 14 is timed against.

#include <cublas_v2.h>

/// Computes 1 * transpose(in) + 0 * out. Being column-major, cuBLAS sees both sides swapped.
void cublas_transpose(cublasHandle_t handle, const float* in, float* out, int rows, int cols) {
  const float one = 1.0f, zero = 0.0f;
  cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols, &zero, out, rows, out,
              rows);
}

/// The ceiling: the same bytes, moved without turning them.
void plain_copy(const float* in, float* out, size_t count) {
  cudaMemcpyAsync(out, in, count * sizeof(float), cudaMemcpyDeviceToDevice);
}
