// expect: wrong-result
// A block has 256 threads and an unsigned char stops at 255. When every label in a block changes,
// as in the first round, the block reports none.

// clang-format off
--- solution.cu
-  // A barrier that also counts, in an int, the threads whose argument is true.
-  const int block_moved = __syncthreads_count(moved);
+  const unsigned char block_moved = __syncthreads_count(moved);
