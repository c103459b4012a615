// expect: over-budget
// Both global accesses are coalesced, but a warp reads a column of the tile, and all 32 of its
// floats lie in one bank.

// clang-format off
--- solution.cu
 __global__ void transpose_kernel(const float* in, float* out, int rows, int cols) {
-  // Element (r, c) is kept at [r][c ^ r], so every row and every column covers all 32 banks.
   __shared__ float staged[tile][tile];
@@
     const int r = step + threadIdx.y, c = threadIdx.x;  // A warp lies along a row of `in`.
-    if (top + r < rows && left + c < cols) staged[r][c ^ r] = in[(top + r) * cols + left + c];
+    if (top + r < rows && left + c < cols) staged[r][c] = in[(top + r) * cols + left + c];
   }
@@
     const int r = threadIdx.x, c = step + threadIdx.y;  // A warp lies along a row of `out`.
-    if (top + r < rows && left + c < cols) out[(left + c) * rows + top + r] = staged[r][c ^ r];
+    if (top + r < rows && left + c < cols)
+      out[(left + c) * rows + top + r] = staged[r][c];  // <- here
   }
