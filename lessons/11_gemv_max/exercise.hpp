/// @file
/// The contract of lesson 11: three ways to find the largest element of the product m w.
///
/// Each function returns that element, sign and all, to the host. The arithmetic is in float, and
/// all pointers are device memory, aligned as cudaMalloc aligns it:
/// - `m` is rows x cols, dense and row-major, with fewer than 2^31 elements;
/// - `w` is cols floats;
/// - `scratch` is rows + 4,096 floats of garbage, to use as you like;
/// - `rows` and `cols` are from 1 to 2^24, and every value is finite.
#pragma once

#include <cublas_v2.h>
#include <cuda_bf16.h>

/// Part 1: cuBLAS computes the product. `handle` is ready, and expects scalars on the host.
float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols);

/// Part 2: your own kernels, which never store the product.
float gemv_max_fused(const float* m, const float* w, float* scratch, int rows, int cols);

/// Part 3: as part 2, with `m` stored in half the bytes. `w` and the sums keep a float's precision.
float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float* scratch, int rows, int cols);
