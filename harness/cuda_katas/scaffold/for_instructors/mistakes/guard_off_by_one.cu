// expect: out-of-bounds
// The guard lets one thread too many through.

// clang-format off
--- solution.cu
-  if (i < n) out[i] = factor * in[i];
+  if (i <= n) out[i] = factor * in[i];  // <- here
