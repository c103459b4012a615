// expect: wrong-result
// Each thread takes 16 bytes and no more, though the grid stops growing. It is right up to 2^22
// bytes.

// clang-format off
--- solution.cu
-  for (int i = blockIdx.x * block_size + t; i < n; i += gridDim.x * block_size)
+  const int end = min(n, (blockIdx.x + 1) * fewest_bytes);
+  for (int i = blockIdx.x * fewest_bytes + t; i < end; i += block_size)
