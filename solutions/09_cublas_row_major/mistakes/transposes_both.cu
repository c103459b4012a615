// expect: wrong-result
// Asking cuBLAS to transpose a and b does undo its view of them. But it writes c column-major, and
// has no flag for that, so the result comes out transposed.

// clang-format off
--- stub.cu
-  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
-  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
-  // TODO: what does cuBLAS see when it is given a row-major matrix?
+  const cublasOperation_t op_a = transpose_a ? CUBLAS_OP_N : CUBLAS_OP_T;
+  const cublasOperation_t op_b = transpose_b ? CUBLAS_OP_N : CUBLAS_OP_T;
