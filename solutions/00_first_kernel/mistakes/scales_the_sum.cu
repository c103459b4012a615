// expect: wrong-result
// The brackets scale y as well as x.

// clang-format off
--- solution.cu
-  if (i < n) y[i] = a * x[i] + y[i];  // The last block hangs over the end.
+  if (i < n) y[i] = a * (x[i] + y[i]);
