// expect: wrong-result
// Whole tiles past the diagonal are skipped, but within the last a query sees later keys.

// clang-format off
--- solution.cu
-    for (int j = 0; j < count && first + j <= i; ++j) {
+    for (int j = 0; j < count; ++j) {
