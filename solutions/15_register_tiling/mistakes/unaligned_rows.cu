// expect: misaligned
// The float4 load is guarded against the end of the row, but not against its start: when the row
// length is not a multiple of 4, most rows do not begin on a 16-byte boundary.

// clang-format off
--- solution.cu
-  if (cols % 4 == 0) return *reinterpret_cast<const float4*>(from);  // Every row is aligned.
+  if (col + 3 < cols) return *reinterpret_cast<const float4*>(from);  // <- here
