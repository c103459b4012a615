// expect: warp-mask
// The low lanes need nothing from the shuffle, but the others need them in it.

// clang-format off
--- solution.cu
-    const unsigned below = __shfl_up_sync(0xffffffff, value, distance);
-    if (lane >= distance) value += below;
+    if (lane >= distance) value += __shfl_up_sync(0xffffffff, value, distance);  // <- here
