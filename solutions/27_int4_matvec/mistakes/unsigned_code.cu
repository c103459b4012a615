// expect: wrong-result
// An unsigned code less 8 is never negative: 3 - 8 wraps round to four billion.

// clang-format off
--- solution.cu
-    const int code = word >> 4 * k & 15;
+    const unsigned code = word >> 4 * k & 15;
