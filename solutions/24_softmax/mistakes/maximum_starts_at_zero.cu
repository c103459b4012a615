// expect: wrong-result
// In a row that lies far below zero the maximum stays 0. Every exp underflows, and 0 / 0 is NaN.

// clang-format off
--- solution.cu
-  // No elements yet. Not -INFINITY: two lanes that stayed empty would subtract it from itself.
-  Summary seen = {-FLT_MAX, 0.0f};
+  Summary seen = {0.0f, 0.0f};
