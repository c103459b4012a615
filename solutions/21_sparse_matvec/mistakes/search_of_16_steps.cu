// expect: wrong-result
// Sixteen halvings find one row among 65,536, and no more.

// clang-format off
--- solution.cu
-  while (high - low > 1) {
+  for (int step = 0; step < 16 && high - low > 1; ++step) {
