// expect: out-of-bounds
// There is a score for each position, not for each thread. It writes well for 256 tokens.

// clang-format off
--- solution.cu
-  __shared__ float weights[max_length], mixed[block_warps][head_size];
+  __shared__ float weights[block_size], mixed[block_warps][head_size];
@@
     if (lane == 0) weights[j] = score;  // <- here
