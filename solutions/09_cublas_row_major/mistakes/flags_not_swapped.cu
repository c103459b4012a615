// expect: wrong-result
// The matrices changed places and their flags did not. It passes whenever the two flags are equal.

// clang-format off
--- solution.cu
-  // cuBLAS sees each matrix transposed, so ask it for c^T = op(b)^T op(a)^T, which is n x m.
-  return cublasSgemm(handle, op_b, op_a, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
+  return cublasSgemm(handle, op_a, op_b, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
