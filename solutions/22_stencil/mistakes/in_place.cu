// expect: race
// Every step has its own launch, but from the second on it overwrites cells that other blocks
// still need.

// clang-format off
--- solution.cu
-    float* to = left % 2 == 1 ? out : spare;  // Counted from the end, so the last step fills `out`.
+    float* to = out;
