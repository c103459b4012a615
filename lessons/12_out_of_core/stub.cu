// Lesson 12: this is correct, but it puts the whole of m on one device. Stream it through in
// chunks instead, copying one while a kernel works on another, and use every device.
//
// Budget: stay within `allowance`; send m once, from pinned memory, in copies that can overlap a
// kernel; bring back only maxima; free everything; with two devices, give each 30% of m or more.
// Check your answer with `kata check 12`; if you are stuck, `kata hint`.

#include <algorithm>
#include <cmath>
#include <vector>

#include "exercise.hpp"
#include "maxima.cuh"

void streamed_maxima(const float* m, const float* w, float* maxima, int rows, int cols, int vectors,
                     std::size_t allowance) {
  const std::size_t row_bytes = cols * sizeof(float), maxima_bytes = vectors * sizeof(float);
  std::fill_n(maxima, vectors, -INFINITY);

  // TODO: allocate room for a chunk of rows, not for all of them.
  // TODO: then do so twice, each with a stream of its own; and then on every device.
  float *device_m = nullptr, *device_w = nullptr, *device_maxima = nullptr;
  cudaMalloc(&device_m, rows * row_bytes);
  cudaMalloc(&device_w, vectors * row_bytes);
  cudaMalloc(&device_maxima, maxima_bytes);
  cudaMemcpy(device_w, w, vectors * row_bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(device_maxima, maxima, maxima_bytes, cudaMemcpyHostToDevice);

  // TODO: for each chunk, queue its copy and its kernel, without waiting for either.
  cudaMemcpy(device_m, m, rows * row_bytes, cudaMemcpyHostToDevice);
  raise_maxima(device_m, device_w, device_maxima, rows, cols, vectors, nullptr);

  // TODO: wait for every stream, and combine what they found.
  cudaMemcpy(maxima, device_maxima, maxima_bytes, cudaMemcpyDeviceToHost);
  cudaFree(device_m);
  cudaFree(device_w);
  cudaFree(device_maxima);
}
