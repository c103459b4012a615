/// @file
/// The contract of lesson 22.
#pragma once

/// The share of each difference in temperature that flows in one step.
constexpr float rate = 0.125f;

/// The sides of a box of cells, each from 1 to 1,024. Cell (z, y, x) is at index
/// (z * rows + y) * cols + x.
struct Box {
  int planes, rows, cols;
};

/// Lets heat spread for a number of steps. In each, a cell on a face of the box keeps its value,
/// and every other cell u becomes u + rate * (the sum of its six neighbours - 6 u), all from the
/// values of the step before.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it, and the arrays do not overlap.
/// The function may return before its kernels have finished.
///
/// @param in  The temperatures at the start.
/// @param out  The temperatures after the last step. It arrives holding garbage.
/// @param spare  Room for one more box, to use as you like. It arrives holding garbage.
/// @param box  The sides of all three.
/// @param steps  At least 1.
void diffuse(const float* in, float* out, float* spare, Box box, int steps);
