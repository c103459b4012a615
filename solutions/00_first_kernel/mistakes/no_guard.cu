// expect: out-of-bounds
// Blocks come whole, so the last one has threads past the end of the arrays.

// clang-format off
--- solution.cu
-  if (i < n) y[i] = a * x[i] + y[i];  // The last block hangs over the end.
+  y[i] = a * x[i] + y[i];  // <- here
