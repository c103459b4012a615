// expect: uninitialized
// The threads with no output leave before the loop. But each of them also had a cell of each tile
// to fill, and the threads that stay multiply whatever those cells happen to hold.

// clang-format off
--- solution.cu
+  const int i = top + y, j = left + x;
+  if (i > j || j >= cols) return;
+
   T sum = 0;
   for (int first = 0; first < rows; first += tile) {
-    // Every thread loads, whether or not it has an output. Cells outside `a` hold zero.
@@
     for (int r = 0; r < tile; ++r) sum += for_i[r][y] * for_j[r][x];  // <- here
@@
-  const int i = top + y, j = left + x;
-  if (i <= j && j < cols) g[i * cols + j] = sum;
+  g[i * cols + j] = sum;
