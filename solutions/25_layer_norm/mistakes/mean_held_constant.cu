// expect: wrong-result
// Each x also moves its row's mean and variance, and this gradient leaves that out.

// clang-format off
--- solution.cu
-  const float average_g = block_sum(sum_g) / columns, average_gn = block_sum(sum_gn) / columns;
   for (int c = threadIdx.x; c < columns; c += block_size)
-    dx[start + c] = scale * (g(c) - average_g - n(c) * average_gn);
+    dx[start + c] = scale * g(c);
