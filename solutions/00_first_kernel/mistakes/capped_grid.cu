// expect: wrong-result.unwritten
// Old cards allowed 65,535 blocks, and the cap is still copied. With no loop in the kernel,
// everything past 16.8 million elements is left out.

// clang-format off
--- solution.cu
-    const int blocks = (n + block_size - 1) / block_size;  // Rounded up.
+    const int blocks = min((n + block_size - 1) / block_size, 65535);
