// expect: over-budget
// If the second allocation fails, the early return forgets the first.

// clang-format off
--- solution.cu
   if (status == cudaSuccess) status = cudaMalloc(&device_y, bytes);
+  if (status != cudaSuccess) return status;
