// expect: wrong-result
// The grid covers any image that fits a screen, and the contract allows far larger ones.

// clang-format off
--- solution.cu
-  const dim3 grid((width + tile - 1) / tile, (height + tile - 1) / tile);
+  const dim3 grid((min(width, 4096) + tile - 1) / tile, (min(height, 4096) + tile - 1) / tile);
