// expect: misaligned
// b is always copied 16 bytes at a time, even when its rows do not start on 16-byte boundaries.
// Here a copy that hangs over the end of a row is finished a float at a time, but that is not
// enough.

// clang-format off
--- alternatives/guard_every_copy.cu
-/// Starts to copy `width` floats from (row, col) of a matrix, or zeroes them if that is outside.
+/// Starts to copy `width` floats from (row, col) of a matrix, with zero for any outside.
 template <int width>
 __device__ void fetch(float* to, const float* matrix, int rows, int cols, int row, int col) {
-  if (row < rows && col < cols)
+  if (row < rows && col + width <= cols)
     __pipeline_memcpy_async(to, &matrix[row * cols + col], width * sizeof(float));  // <- here
   else
-    for (int i = 0; i < width; ++i) to[i] = 0.0f;
+    for (int i = 0; i < width; ++i)
+      to[i] = row < rows && col + i < cols ? matrix[row * cols + col + i] : 0.0f;
 }

-/// a: m x k; b: k x n; c: m x n; all row-major. n is a multiple of `width`.
+/// a: m x k; b: k x n; c: m x n; all row-major.
@@
-  const auto kernel = n % 4 == 0 ? matmul_kernel<4> : matmul_kernel<1>;
-  kernel<<<grid, threads>>>(a, b, c, m, k, n);
+  matmul_kernel<4><<<grid, threads>>>(a, b, c, m, k, n);
