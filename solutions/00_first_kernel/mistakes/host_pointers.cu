// expect: host-pointer
// The copies are made, but the kernel is handed the host's x. Both are `float*`, so the compiler
// cannot tell them apart.

// clang-format off
--- solution.cu
-  if (i < n) y[i] = a * x[i] + y[i];  // The last block hangs over the end.
+  if (i < n) y[i] = a * x[i] + y[i];  // <- here
@@
-    saxpy_kernel<<<blocks, block_size>>>(a, device_x, device_y, n);
+    saxpy_kernel<<<blocks, block_size>>>(a, x, device_y, n);
