// expect: over-budget
// With one block, __syncthreads is barrier enough. But a wide frontier then waits for one
// multiprocessor.

// clang-format off
--- solution.cu
-  const int blocks = std::min((graph.vertices + block_size - 1) / block_size, sms);
+  const int blocks = 1;
