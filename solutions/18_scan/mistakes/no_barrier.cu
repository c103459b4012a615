// expect: race
// A warp may read a total that the warp before it has not stored yet.

// clang-format off
--- solution.cu
   if (lane == warp_size - 1) warp_totals[warp] = value;  // <- here
-  __syncthreads();  // Each warp reads the totals of those before it.
