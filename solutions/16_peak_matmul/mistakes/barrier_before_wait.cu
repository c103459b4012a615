// expect: race
// A wait covers only the thread's own copies. With the barrier first, a thread goes on as soon as
// its own have arrived, and reads cells that other threads' copies have yet to fill.

// clang-format off
--- alternatives/guard_every_copy.cu
-    __pipeline_wait_prior(0);  // This thread's part of the slice has arrived.
-    __syncthreads();           // So has everyone's, and nobody still reads the other buffer.
+    __syncthreads();
+    __pipeline_wait_prior(0);
