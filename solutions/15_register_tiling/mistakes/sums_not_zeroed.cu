// expect: uninitialized
// A local array starts as garbage, like any local variable. On a GPU the optimiser may well drop
// the first addition, and so hide the bug.

// clang-format off
--- solution.cu
-  float sums[patch][patch] = {};
+  float sums[patch][patch];
