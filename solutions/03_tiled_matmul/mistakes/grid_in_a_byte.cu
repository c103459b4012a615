// expect: invalid-launch|wrong-result
// A count of tiles is kept in too narrow a type, which holds sides of up to 8,160.

// clang-format off
--- solution.cu
-  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
+  const unsigned char across = (n + tile - 1) / tile, down = (m + tile - 1) / tile;
+  const dim3 grid(across, down);
