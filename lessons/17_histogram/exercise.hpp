/// @file
/// The contract of lesson 17.
#pragma once

/// Counts how often each of the 256 values occurs among n bytes.
///
/// Both pointers are device memory, aligned as cudaMalloc aligns it. The function may allocate
/// scratch memory, and may return before its kernels have finished.
///
/// @param bytes  n bytes, of any values. They may all be the same.
/// @param counts  256 counts. They arrive holding garbage.
/// @param n  From 1 to 2^30.
void histogram(const unsigned char* bytes, unsigned* counts, int n);
