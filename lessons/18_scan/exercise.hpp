/// @file
/// The contract of lesson 18.
#pragma once

/// Computes every prefix sum: out[i] = in[0] + ... + in[i]. Sums wrap, as `unsigned` does.
///
/// Both pointers are device memory, aligned as cudaMalloc aligns it, and the arrays do not overlap.
/// The adding is done by kernels: no partial sum goes to the host. The function may allocate
/// scratch memory, and may return before its kernels have finished.
///
/// @param in  n numbers.
/// @param out  n sums. It arrives holding garbage.
/// @param n  From 1 to 2^28.
void inclusive_scan(const unsigned* in, unsigned* out, int n);
