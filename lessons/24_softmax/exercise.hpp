/// @file
/// The contract of lesson 24.
#pragma once

/// Turns each row of `x` into probabilities: y[r][c] is exp(x[r][c]), divided by the sum of exp
/// over row r.
///
/// Both pointers are device memory, aligned as cudaMalloc aligns it, and the arrays do not
/// overlap. The function may allocate scratch memory, and may return before its kernels finish.
///
/// @param x        rows × columns, dense and row-major. Any finite floats, however large.
/// @param y        The same shape. It arrives holding garbage.
/// @param rows     From 1 up; rows × columns is at most 2³⁰.
/// @param columns  From 1 to 2¹⁸.
void softmax(const float* x, float* y, int rows, int columns);
