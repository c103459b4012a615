/// @file
/// The contract of lesson 27.
#pragma once

#include <cuda_bf16.h>

constexpr int word_weights = 8;  ///< Weights in one 32-bit word.
constexpr int group_size = 128;  ///< Neighbouring weights of a row that share a scale.

/// Computes y = W x, with sums in float, for a matrix W that is stored in four bits a weight.
///
/// W[r][c] is (code - 8) * scales[r][c / 128]. The code, from 0 to 15, is bits 4k to 4k + 3 of
/// packed[r][c / 8], where k is c % 8. All pointers are device memory, aligned as cudaMalloc aligns
/// it, and matrices are dense and row-major. The function may return before its kernels finish.
///
/// @param packed   rows × (columns / 8) words; at most 2³⁰ of them.
/// @param scales   rows × (columns / 128).
/// @param x        One for each column.
/// @param y        One for each row. It arrives holding garbage.
/// @param rows     From 1 to 2²⁰.
/// @param columns  A multiple of 128, up to 2¹⁶.
void int4_matvec(const unsigned* packed, const __nv_bfloat16* scales, const __nv_bfloat16* x,
                 float* y, int rows, int columns);
