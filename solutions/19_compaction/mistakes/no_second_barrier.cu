// expect: race
// A quick warp posts its count for the next tile while others still read this tile's.

// clang-format off
--- solution.cu
     if (value > threshold) out[place] = value;
-    __syncthreads();  // The next tile overwrites the counts.
