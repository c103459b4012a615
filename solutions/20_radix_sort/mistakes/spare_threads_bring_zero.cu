// expect: wrong-result|out-of-bounds|uninitialized
// The spare threads' keys sort to the front of the last tile, and push real ones off its end.

// clang-format off
--- solution.cu
-  const unsigned key = i < n ? from.keys[i] : 0xffffffff;
+  const unsigned key = i < n ? from.keys[i] : 0;
