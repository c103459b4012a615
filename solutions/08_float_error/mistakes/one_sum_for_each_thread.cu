// expect: wrong-result
// The last kernel takes one block's sum for each of its threads, and there can be more.

// clang-format off
--- solution.cu
-  for (int i = threadIdx.x; i < blocks; i += block_size) sum += block_sums[i];
+  if (threadIdx.x < blocks) sum = block_sums[threadIdx.x];
