// expect: wrong-result
// Only tiles that touch the triangle are launched, but a tile on the diagonal has a lower half of
// its own, and this kernel stores that too.

// clang-format off
--- solution.cu
-  if (i <= j && j < cols) g[i * cols + j] = sum;
+  if (i < cols && j < cols) g[i * cols + j] = sum;
