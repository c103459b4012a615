// expect: race
// Each warp stores a column of the tile, which all eight warps filled. Nothing makes it wait for
// the other seven.

// clang-format off
--- solution.cu
-    if (top + r < rows && left + c < cols) staged[r][c ^ r] = in[(top + r) * cols + left + c];
+    if (top + r < rows && left + c < cols)
+      staged[r][c ^ r] = in[(top + r) * cols + left + c];  // <- here
   }
-  __syncthreads();  // Below, threads read what other warps staged.
