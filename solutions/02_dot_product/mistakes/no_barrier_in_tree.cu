// expect: race
// Without a barrier between levels, a thread may add a partial sum that is not finished yet.

// clang-format off
--- solution.cu
   for (int stride = block_size / 2; stride > 0; stride /= 2) {
     if (t < stride) partial[t] += partial[t + stride];  // <- here
-    __syncthreads();  // The next level reads what this one wrote.
   }
