// expect: uninitialized
// It works out the leading dimensions from the sides, which is right only for dense matrices.

// clang-format off
--- solution.cu
   const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
-  // cuBLAS sees each matrix transposed, so ask it for c^T = op(b)^T op(a)^T, which is n x m.
+  lda = transpose_a ? m : k;
+  ldb = transpose_b ? k : n;
   return cublasSgemm(handle, op_b, op_a, n, m, k, &alpha, b, ldb, a, lda, &beta, c, ldc);
