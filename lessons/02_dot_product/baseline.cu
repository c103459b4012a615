// What lesson 2 is timed against.

#include <cublas_v2.h>

/// Leaves the result on the device, as the lesson's contract does.
void cublas_dot(cublasHandle_t handle, const float* a, const float* b, float* result, int n) {
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSdot(handle, n, a, 1, b, 1, result);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
}
