/// @file
/// The contract of lesson ${number}.
#pragma once

/// Computes out[i] = factor * in[i] on the GPU, for every i below n.
///
/// Both pointers are device memory. The function may return before its kernels have finished.
///
/// @param factor  What each element is multiplied by.
/// @param in  n floats.
/// @param out  n floats, which arrive holding garbage.
/// @param n  From 1 to 2^28.
void scale(float factor, const float* in, float* out, int n);
