// expect: out-of-bounds
// The product that cuBLAS computes is n x m. No square test can tell.

// clang-format off
--- solution.cu
-  // cuBLAS sees each matrix transposed, so ask it for c^T = op(b)^T op(a)^T, which is n x m.
-  return cublasSgemm(handle, op_b, op_a, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
+  return cublasSgemm(handle, op_b, op_a, m, n, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
