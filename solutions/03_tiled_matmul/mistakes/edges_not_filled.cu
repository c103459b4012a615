// expect: uninitialized
// The guards keep the loads inside the matrices, but the cells that they skip are multiplied all
// the same. They hold garbage on the first step, and the previous tile after it.

// clang-format off
--- solution.cu
-    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
-    b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
+    if (row < m && start + x < k) a_tile[y][x] = a[row * k + start + x];
+    if (start + y < k && col < n) b_tile[y][x] = b[(start + y) * n + col];
     __syncthreads();  // Both tiles are full before anyone reads them.

     for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];  // <- here
