/// @file
/// The contract of lesson 16.
#pragma once

/// Computes the matrix product c = a b on the GPU.
///
/// All three pointers are device memory, aligned as cudaMalloc aligns it. The matrices are dense
/// and row-major, so a row starts on a 16-byte boundary only if the rows before it allow. The
/// function may return before its kernels have finished.
///
/// @param a  m x k.
/// @param b  k x n.
/// @param c  m x n. It arrives holding garbage, and overlaps neither input.
/// @param m,k,n  From 1 to 32,768 each; or k up to 65,536, if m and n are at most 16,384.
void matmul(const float* a, const float* b, float* c, int m, int k, int n);
