// expect: wrong-result
// A face keeps its value only if something copies it to the other array.

// clang-format off
--- solution.cu
-    if (exists) to[i] = next;
+    if (changes) to[i] = next;
