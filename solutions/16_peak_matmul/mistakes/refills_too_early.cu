// expect: race
// The next copy starts before the barrier, to get a head start. But a slower warp may still be
// multiplying the previous slice, in the very buffer that this copy overwrites.

// clang-format off
--- alternatives/guard_every_copy.cu
-    __pipeline_wait_prior(0);  // This thread's part of the slice has arrived.
-    __syncthreads();           // So has everyone's, and nobody still reads the other buffer.
+    __pipeline_wait_prior(0);
     if (first + depth < k) start_copy(buffers[current ^ 1], first + depth);
+    __syncthreads();
