// What lesson 13 is timed against.

#include <cublas_v2.h>

/// cuBLAS is column-major: it sees `a` transposed, and our upper triangle as its lower one.
void cublas_gram(cublasHandle_t handle, const float* a, float* g, int rows, int cols) {
  const float one = 1.0f, zero = 0.0f;
  cublasSsyrk(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, cols, rows, &one, a, cols, &zero, g,
              cols);
}
