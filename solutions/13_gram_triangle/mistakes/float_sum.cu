// expect: wrong-result.single-precision
// The template is in double, but one `float` was left behind, and it limits the result to seven
// digits.

// clang-format off
--- solution.cu
-  T sum = 0;
+  float sum = 0;
