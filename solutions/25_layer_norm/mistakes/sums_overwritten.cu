// expect: race
// Called twice, block_sum lets a quick warp overwrite a sum that a slow one has yet to read.

// clang-format off
--- solution.cu
   for (const float sum : warp_sums) total += sum;  // <- here
-  __syncthreads();  // All have read the sums before the next call overwrites them.
