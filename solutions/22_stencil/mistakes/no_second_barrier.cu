// expect: race
// A quick warp puts its next plane in the tile while others still read this one.

// clang-format off
--- solution.cu
     if (exists) to[i] = next;
-    __syncthreads();  // The next plane overwrites this one.
