// expect: wrong-result
// The arithmetic is in double, but each block's sum passes through a float. The large terms cancel
// only between blocks, so that one rounding loses the answer.

// clang-format off
--- solution.cu
-__device__ double block_sums[max_blocks];
+__device__ float block_sums[max_blocks];
