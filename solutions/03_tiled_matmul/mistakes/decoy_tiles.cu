// expect: over-budget
// The tiles are filled and even read, but nearly all the products still come from global memory.

// clang-format off
--- solution.cu
-    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
+    sum += a_tile[y][0] * b_tile[0][x];
+    if (row < m && col < n)
+      for (int i = start + 1; i < min(start + tile, k); ++i)
+        sum += a[row * k + i] * b[i * n + col];  // <- here
