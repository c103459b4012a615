/// @file
/// The contract of lesson 0.
#pragma once

#include <cuda_runtime_api.h>

/// Computes y[i] = a * x[i] + y[i] on the GPU, for every i below n.
///
/// Both pointers are ordinary host memory, and the result must be in `y` when the function
/// returns. It frees whatever it allocates, even after an error.
///
/// @param a  The factor.
/// @param x  n floats.
/// @param y  n floats, which do not overlap `x`.
/// @param n  From 1 to 2^28.
/// @return  `cudaSuccess`, or the error of the first CUDA call that failed. If device memory runs
///          out, `y` is left as it was.
cudaError_t saxpy(float a, const float* x, float* y, int n);
