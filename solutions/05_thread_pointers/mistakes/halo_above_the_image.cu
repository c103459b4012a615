// expect: out-of-bounds
// The guard forgets that the top tile's halo lies above row 0.

// clang-format off
--- solution.cu
-    const bool inside = x < width && top + row >= 0 && top + row < height;
+    const bool inside = x < width && top + row < height;
     staged[radius + row][tx] = inside ? in[row * width] : 0.0f;  // <- here
