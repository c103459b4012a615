// expect: wrong-result
// The grid is capped, and each thread takes only one term. Long vectors lose their tails.

// clang-format off
--- solution.cu
-  for (int i = blockIdx.x * block_size + t; i < n; i += gridDim.x * block_size) sum += a[i] * b[i];
+  if (const int i = blockIdx.x * block_size + t; i < n) sum = a[i] * b[i];
