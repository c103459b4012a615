// expect: over-budget
// The patches are right, but the slices are loaded one float at a time: four instructions where
// one would do.

// clang-format off
--- solution.cu
   const float* from = &matrix[row * cols + col];
-  if (cols % 4 == 0) return *reinterpret_cast<const float4*>(from);  // Every row is aligned.
   return {from[0], col + 1 < cols ? from[1] : 0, col + 2 < cols ? from[2] : 0,
