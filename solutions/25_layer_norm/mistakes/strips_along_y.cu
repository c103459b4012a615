// expect: invalid-launch
// It looks natural to lay the rows along y, but that side holds only 65,535 strips.

// clang-format off
--- solution.cu
-  const int top = blockIdx.x * strip_rows, c = blockIdx.y * block_size + threadIdx.x;
+  const int top = blockIdx.y * strip_rows, c = blockIdx.x * block_size + threadIdx.x;
@@
-  const dim3 grid((rows + strip_rows - 1) / strip_rows, (columns + block_size - 1) / block_size);
+  const dim3 grid((columns + block_size - 1) / block_size, (rows + strip_rows - 1) / strip_rows);
   column_kernel<<<grid, block_size>>>(dy, x, mean, rstd, dweight, dbias, rows, columns);  // <- here
