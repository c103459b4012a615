// expect: race
// The counts are the block's own, but its threads still share them.

// clang-format off
--- solution.cu
-    atomicAdd(&own[bytes[i]], 1);
+    ++own[bytes[i]];  // <- here
