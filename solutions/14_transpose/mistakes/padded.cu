// expect: over-budget
// A spare column cures the bank conflicts, as in lesson 4. The kernel is right and fast, but this
// lesson asks for a tile with no spare bytes.

// clang-format off
--- solution.cu
-  // Element (r, c) is kept at [r][c ^ r], so every row and every column covers all 32 banks.
-  __shared__ float staged[tile][tile];
+  __shared__ float staged[tile][tile + 1];
@@
-    if (top + r < rows && left + c < cols) staged[r][c ^ r] = in[(top + r) * cols + left + c];
+    if (top + r < rows && left + c < cols) staged[r][c] = in[(top + r) * cols + left + c];
@@
-    if (top + r < rows && left + c < cols) out[(left + c) * rows + top + r] = staged[r][c ^ r];
+    if (top + r < rows && left + c < cols) out[(left + c) * rows + top + r] = staged[r][c];
