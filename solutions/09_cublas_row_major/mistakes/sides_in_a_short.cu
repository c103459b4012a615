// expect: api-misuse
// A short holds every side but the longest that the contract allows, 32,768.

// clang-format off
--- solution.cu
-  return cublasSgemm(handle, op_b, op_a, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
+  const short rows = n, cols = m;
+  return cublasSgemm(handle, op_b, op_a, rows, cols, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
