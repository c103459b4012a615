// expect: wrong-result
// Parts 2 and 3: the grid is capped, and each warp takes only one row.

// clang-format off
--- alternatives/no_thrust.cu
-  for (int row = blockIdx.x * warps + threadIdx.x / 32; row < rows; row += gridDim.x * warps) {
+  if (const int row = blockIdx.x * warps + threadIdx.x / 32; row < rows) {
