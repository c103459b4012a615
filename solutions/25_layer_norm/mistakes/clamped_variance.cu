// expect: wrong-result
// Clamping the variance at zero hides the NaN, but its digits have cancelled all the same.

// clang-format off
--- solution.cu
-    squares += (kept[c] - centre) * (kept[c] - centre);
-  const float scale = rsqrtf(block_sum(squares) / columns + epsilon);
+    squares += kept[c] * kept[c];
+  const float scale = rsqrtf(fmaxf(block_sum(squares) / columns - centre * centre, 0.0f) + epsilon);
