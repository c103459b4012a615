/// @file
/// The contract of lesson 14.
#pragma once

/// Transposes a matrix on the GPU: element (row, col) of `in` becomes element (col, row) of `out`.
///
/// Both pointers are device memory, aligned as cudaMalloc aligns it, and the matrices are dense
/// and row-major. The function may return before its kernels have finished.
///
/// @param in  rows x cols.
/// @param out  cols x rows. It arrives holding garbage, and does not overlap `in`.
/// @param rows,cols  From 1 to 32,768 each.
void transpose(const float* in, float* out, int rows, int cols);
