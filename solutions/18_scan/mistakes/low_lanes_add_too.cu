// expect: wrong-result
// A lane with nobody that far below it gets its own value back from the shuffle, and adds that.

// clang-format off
--- solution.cu
-    if (lane >= distance) value += below;
+    value += below;
