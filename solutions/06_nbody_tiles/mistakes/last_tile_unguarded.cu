// expect: out-of-bounds
// Right only when n is a multiple of the tile: the last tile reads past the last body.

// clang-format off
--- solution.cu
-    sources[ty][tx] = j < n ? bodies[j] : massless;
-    __syncthreads();  // Below, threads read sources that other warps staged.
+    sources[ty][tx] = bodies[j];  // <- here
+    __syncthreads();              // Below, threads read sources that other warps staged.
