// expect: uninitialized
// Lesson 1's guard. A thread with no element of c leaves, and with it goes the only thread that
// would have filled its cell of each tile.

// clang-format off
--- solution.cu

-  // No thread returns early: one with no element of c still has tile cells to fill.
+  if (row >= m || col >= n) return;
   float sum = 0.0f;
@@

     for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];  // <- here
     __syncthreads();  // Everyone has finished reading before the next step overwrites them.
