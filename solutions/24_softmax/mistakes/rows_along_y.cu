// expect: invalid-launch
// A grid's y side holds only 65,535 blocks, so this fails beyond 262,140 rows.

// clang-format off
--- solution.cu
-  const int row = blockIdx.x * rows_per_block + threadIdx.y, lane = threadIdx.x;
+  const int row = blockIdx.y * rows_per_block + threadIdx.y, lane = threadIdx.x;
@@
-  softmax_kernel<<<blocks, dim3(warp_size, rows_per_block)>>>(x, y, rows, columns);
+  softmax_kernel<<<dim3(1, blocks), dim3(warp_size, rows_per_block)>>>(x, y, rows, columns);  // <- here
