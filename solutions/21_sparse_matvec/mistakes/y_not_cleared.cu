// expect: uninitialized
// The sums are added to whatever y held.

// clang-format off
--- solution.cu
-  cudaMemset(y, 0, a.rows * sizeof(float));
