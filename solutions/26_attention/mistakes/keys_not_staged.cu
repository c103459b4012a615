// expect: over-budget
// Right, with no array of scores, but every query loads the keys for itself.

// clang-format off
--- solution.cu
-      keys[cell / head_size][cell % head_size] = k[head + first * head_size + cell];
@@
-  __shared__ float keys[tile][head_size], values[tile][head_size];
+  __shared__ float values[tile][head_size];
@@
-      for (int d = 0; d < head_size; ++d) score += query[d] * keys[j][d];
+      for (int d = 0; d < head_size; ++d) score += query[d] * k[head + (first + j) * head_size + d];  // <- here
