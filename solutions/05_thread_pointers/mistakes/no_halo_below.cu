// expect: uninitialized
// The column pass stages the halo above its tile but not the one below, so the last rows sum cells
// that nobody wrote.

// clang-format off
--- solution.cu
-  for (int row = ty - radius; row < tile + radius; row += block_rows) {
+  for (int row = ty - radius; row < tile; row += block_rows) {
