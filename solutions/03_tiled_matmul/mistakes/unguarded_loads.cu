// expect: out-of-bounds
// Only the store is guarded. That is enough while every side is a multiple of the tile.

// clang-format off
--- solution.cu
-    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
-    b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
+    a_tile[y][x] = a[row * k + start + x];  // <- here
+    b_tile[y][x] = b[(start + y) * n + col];
