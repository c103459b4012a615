// expect: out-of-bounds
// As a signed char, a byte from 128 up is negative, and so is its bin.

// clang-format off
--- solution.cu
-    atomicAdd(&own[bytes[i]], 1);
+    atomicAdd(&own[static_cast<signed char>(bytes[i])], 1);  // <- here
