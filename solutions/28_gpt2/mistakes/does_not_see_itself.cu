// expect: wrong-result
// A token attends to the positions before it and to its own, which makes position + 1.

// clang-format off
--- solution.cu
-    attend(query, layer.cache, attended, model.heads, position + 1);
+    attend(query, layer.cache, attended, model.heads, position > 0 ? position : 1);
