// expect: wrong-result
// It only copies.

// clang-format off
--- solution.cu
-  if (i < n) out[i] = factor * in[i];
+  if (i < n) out[i] = in[i];
