// Lesson 0: compute y = a x + y on the GPU, starting from arrays on the host.
//
// Budget: no thread handles more than 64 elements, and all device memory is freed.
// Check your answer with `kata check 0`; if you are stuck, `kata hint`.

#include "exercise.hpp"

/// x, y: n floats each, in device memory.
__global__ void saxpy_kernel(float a, const float* x, float* y, int n) {
  // TODO: work out which element is this thread's.
  // TODO: if that element exists, update it.
}

/// x, y: n floats each, in host memory.
cudaError_t saxpy(float a, const float* x, float* y, int n) {
  // TODO: allocate two arrays on the device.
  // TODO: copy x and y into them.
  // TODO: launch saxpy_kernel with enough blocks for n elements.
  // TODO: copy y back.
  // TODO: free both arrays, and return the first error, if there was one.
  return cudaSuccess;
}
