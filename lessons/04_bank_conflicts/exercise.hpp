/// @file
/// Lesson 4: the Gram matrix XᵀX, on pitched memory.
#pragma once

#include <cstddef>

/// Computes g = xᵀx: g[i][j] is the dot product of columns i and j of x.
///
/// Both matrices are row-major and pitched, as from cudaMallocPitch: row r begins r * pitch
/// *bytes* after row 0. The gap after each row is not yours to use or to change.
///
/// @param x        Device memory, rows × cols.
/// @param x_pitch  Bytes between rows of x: a multiple of 16, at least cols * sizeof(float).
/// @param g        Device memory, cols × cols. It arrives holding garbage; write both triangles.
/// @param g_pitch  Bytes between rows of g, under the same rules. It may differ from x_pitch.
/// @param rows     From 1 to 32,768.
/// @param cols     From 1 to 32,768.
void gram(const float* x, std::size_t x_pitch, float* g, std::size_t g_pitch, int rows, int cols);
