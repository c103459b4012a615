/// @file
/// The contract of lesson 19.
#pragma once

/// Copies the elements that are greater than `threshold` to the front of `out`, in their order.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it, and the arrays do not overlap.
/// The function may allocate scratch memory, and may return before its kernels have finished.
///
/// @param in  n finite floats.
/// @param out  Room for n floats. What is left beyond the kept ones does not matter.
/// @param kept  One int, for how many were kept: from 0 to n. It arrives holding garbage.
/// @param n  From 1 to 2^28.
/// @param threshold  Any finite float. An element that equals it is dropped.
void keep_above(const float* in, float* out, int* kept, int n, float threshold);
