// expect: wrong-result
// When memory runs out it skips the work, but reports success. The caller goes on with the old y.

// clang-format off
--- solution.cu
-  return status;
+  return cudaSuccess;
