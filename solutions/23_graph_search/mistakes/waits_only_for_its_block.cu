// expect: race|uninitialized
// A block goes on to the next level while others are still adding to it.

// clang-format off
--- solution.cu
     begin = end;
-    grid.sync();  // The next frontier is complete, and so is its size.
+    __syncthreads();
