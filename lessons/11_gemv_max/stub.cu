// Lesson 11: return the largest element of m w, in three ways. Each part is checked on its own.
//
// Budget: at most 64 bytes come back to the host. Parts 2 and 3 read m once, coalesced, and make
// at most 0.6 global stores or atomics a row.
// Check your answer with `kata check 11`; if you are stuck, `kata hint`.

// Part 1 needs the first of these and one of the others. They add many seconds to every compile:
// #include <thrust/execution_policy.h>
// #include <thrust/extrema.h>
// #include <thrust/reduce.h>

#include <cmath>

#include "exercise.hpp"

float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols) {
  // TODO: put m w into scratch with cublasSgemv.
  // TODO: find its largest element on the device, and copy only that back.
  return 0.0f;
}

float gemv_max_fused(const float* m, const float* w, float* scratch, int rows, int cols) {
  // TODO: a kernel in which each warp multiplies rows by w, and keeps only the largest result.
  // TODO: combine the warps' results, then the blocks', and copy one float back.
  return 0.0f;
}

float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float* scratch, int rows,
                        int cols) {
  // TODO: the same, turning each element of m into a float as it is loaded.
  return 0.0f;
}
