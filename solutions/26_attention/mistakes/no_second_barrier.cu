// expect: race
// A warp that finishes its keys early refills the tile while another still reads it.

// clang-format off
--- solution.cu
       for (int d = 0; d < head_size; ++d) mixed[d] += weight * values[j][d];
     }
-    __syncthreads();  // All are done with these tiles before the next overwrite them.
