// expect: wrong-result
// The first step goes to out, so an even number of steps ends in spare.

// clang-format off
--- solution.cu
-    float* to = left % 2 == 1 ? out : spare;  // Counted from the end, so the last step fills `out`.
+    float* to = from == out ? spare : out;
