/// @file
/// The contract of lesson 10.
#pragma once

/// Computes `count` small matrix products on the GPU: c[p] = a[p] b[p], for every p below `count`.
///
/// All three pointers are device memory, aligned as cudaMalloc aligns it. Each holds its dense,
/// row-major matrices back to back, and fewer than 2^30 floats in all. The function may return
/// before its kernels have finished.
///
/// @param a  `count` matrices of m x k.
/// @param b  `count` matrices of k x n.
/// @param c  `count` matrices of m x n. It arrives holding garbage, and overlaps neither input.
/// @param m,k,n  From 1 to 32 each.
/// @param count  At least 1, and perhaps millions.
void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count);
