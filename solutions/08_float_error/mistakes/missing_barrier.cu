// expect: race
// This also changes from run to run, but it is not rounding: thread 0 may read a warp's sum before
// that warp has stored it.

// clang-format off
--- solution.cu
   if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
-  __syncthreads();  // Below, thread 0 reads what the other warps stored.
   if (threadIdx.x == 0)
     for (int warp = 1; warp < block_size / 32; ++warp) value += warp_sums[warp];  // <- here
   return value;
