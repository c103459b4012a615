// expect: wrong-result
// When two lanes with no element merge, -INFINITY is subtracted from itself, and the NaN spreads.

// clang-format off
--- solution.cu
-  // No elements yet. Not -INFINITY: two lanes that stayed empty would subtract it from itself.
-  Summary seen = {-FLT_MAX, 0.0f};
+  Summary seen = {-INFINITY, 0.0f};
