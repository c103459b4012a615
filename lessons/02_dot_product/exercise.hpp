/// @file
/// The contract of lesson 2.
#pragma once

/// Computes the dot product a[0] b[0] + ... + a[n-1] b[n-1] on the GPU.
///
/// All three pointers are device memory, aligned as cudaMalloc aligns it. The terms may be added
/// in any order, but by kernels: no partial sum goes to the host. The function may return before
/// its kernels have finished.
///
/// @param a,b  n floats each.
/// @param result  One float. It arrives holding garbage.
/// @param n  From 1 to 2^30.
void dot(const float* a, const float* b, float* result, int n);
