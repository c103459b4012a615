/// @file
/// The contract of lesson 25: layer normalisation, and its gradients.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it. Matrices are rows × columns,
/// dense and row-major, with at most 2³⁰ elements. Outputs arrive holding garbage, and overlap no
/// input. Both functions may return before their kernels have finished.
#pragma once

constexpr int max_columns = 8192;  ///< A row fits in 32 KiB of shared memory.
constexpr float epsilon = 1e-5f;   ///< Keeps a row of equal elements from dividing by zero.

/// Part 1: y[r][c] = (x[r][c] - mean[r]) * rstd[r] * weight[c] + bias[c].
///
/// @param x            A matrix of values within ±10⁶. A row's mean may dwarf its spread.
/// @param weight,bias  One float for each column.
/// @param y            A matrix.
/// @param mean         One float for each row: the mean of its x.
/// @param rstd         One for each row: 1 / sqrt(variance + epsilon), where the variance is the
///                     mean of (x - mean)².
/// @param rows         From 1 up.
/// @param columns      From 1 to max_columns.
void layer_norm_forward(const float* x, const float* weight, const float* bias, float* y,
                        float* mean, float* rstd, int rows, int columns);

/// Part 2: the gradients of a loss, from its gradient `dy` with respect to y.
///
/// With n = (x - mean) * rstd, g = dy * weight, and averages taken along a row:
/// - dx = rstd * (g - average(g) - n * average(g * n)), a matrix;
/// - dweight[c] is the sum of dy * n down column c;
/// - dbias[c] is the sum of dy down column c.
///
/// Use `mean` and `rstd` as they are given, and do not work them out again.
void layer_norm_backward(const float* dy, const float* x, const float* weight, const float* mean,
                         const float* rstd, float* dx, float* dweight, float* dbias, int rows,
                         int columns);
