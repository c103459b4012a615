/// @file
/// The contract of lesson 13.
#pragma once

/// Computes the upper triangle of the Gram matrix g = AᵀA on the GPU: element (i, j) of g is the
/// dot product of columns i and j of `a`.
///
/// Both pointers are device memory, aligned as cudaMalloc aligns it, and the matrices are dense
/// and row-major. The function may return before its kernels have finished.
///
/// @param a  rows x cols.
/// @param g  cols x cols. It arrives holding garbage. Write the elements with i <= j, and leave
///           those below the diagonal as they are.
/// @param rows,cols  From 1 to 32,768 each.
void gram(const float* a, float* g, int rows, int cols);

/// The same, with every product and sum in double precision.
void gram(const double* a, double* g, int rows, int cols);
