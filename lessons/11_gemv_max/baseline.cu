// What lesson 11 is timed against.

#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>

float cublas_and_thrust(cublasHandle_t handle, const float* m, const float* w, float* y, int rows,
                        int cols) {
  const float one = 1, zero = 0;
  cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, m, cols, w, 1, &zero, y, 1);
  float largest = 0;
  cudaMemcpy(&largest, thrust::max_element(thrust::device, y, y + rows), sizeof(float),
             cudaMemcpyDeviceToHost);
  return largest;
}
