// expect: race
// Row 0 adds up the partial sums without waiting for the other rows to write them.

// clang-format off
--- solution.cu

   partial[ty][tx] = sum;  // <- here
-  __syncthreads();  // Row 0 reads the partial sums of the other rows.
   if (ty == 0 && i < n) {
