// expect: race
// Some warps overwrite the vector while others are still multiplying by it.

// clang-format off
--- solution.cu
-    multiply(layer.qkv, normed, 3 * width, width, StoreQkv{query, newest, width});
-    attend(query, layer.cache, attended, model.heads, position + 1);
+    multiply(layer.qkv, normed, 3 * width, width, StoreQkv{normed, newest, width});
+    attend(normed, layer.cache, attended, model.heads, position + 1);
