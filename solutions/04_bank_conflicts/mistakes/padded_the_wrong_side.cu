// expect: over-budget
// A spare row instead of a spare column. Rows are still 32 floats apart, so a column is still one
// bank.

// clang-format off
--- stub.cu
-  __shared__ float left[tile][tile];
-  __shared__ float right[tile][tile];
+  __shared__ float left[tile + 1][tile];
+  __shared__ float right[tile + 1][tile];
