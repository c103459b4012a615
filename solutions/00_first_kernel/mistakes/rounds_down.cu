// expect: invalid-launch
// n / 256 rounds down. That drops the last elements, and for a short array asks for no blocks at
// all.

// clang-format off
--- solution.cu
-    const int blocks = (n + block_size - 1) / block_size;  // Rounded up.
+    const int blocks = n / block_size;
     saxpy_kernel<<<blocks, block_size>>>(a, device_x, device_y, n);  // <- here
