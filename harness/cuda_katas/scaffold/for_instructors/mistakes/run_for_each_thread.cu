// expect: over-budget
// Right, but neighbouring threads read 32 bytes apart.

// clang-format off
--- solution.cu
-  const int i = blockIdx.x * blockDim.x + threadIdx.x;
-  if (i < n) out[i] = factor * in[i];
+  const int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
+  for (int i = first; i < min(first + 8, n); ++i) out[i] = factor * in[i];  // <- here
