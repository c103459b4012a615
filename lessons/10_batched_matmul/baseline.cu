// What lesson 10 is timed against.

#include <cublas_v2.h>

/// Multiplies `count` pairs of square row-major matrices, with the operands swapped as in lesson 9.
void cublas_batched(cublasHandle_t handle, const float* a, const float* b, float* c, int side,
                    int count) {
  const float one = 1, zero = 0;
  const int stride = side * side;
  cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, side,
                            stride, a, side, stride, &zero, c, side, stride, count);
}
