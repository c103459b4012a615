// expect: wrong-result
// The elements are put away swizzled and fetched as if they were not. (The tile is filled whole,
// so the wrong cells hold plausible numbers.)

// clang-format off
--- solution.cu
-    if (top + r < rows && left + c < cols) staged[r][c ^ r] = in[(top + r) * cols + left + c];
+    staged[r][c ^ r] = top + r < rows && left + c < cols ? in[(top + r) * cols + left + c] : 0;
@@
-    if (top + r < rows && left + c < cols) out[(left + c) * rows + top + r] = staged[r][c ^ r];
+    if (top + r < rows && left + c < cols) out[(left + c) * rows + top + r] = staged[r][c];
