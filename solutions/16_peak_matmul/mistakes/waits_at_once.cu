// expect: over-budget
// There are two buffers and the copies are asynchronous, but each is waited for as soon as it has
// been started, so nothing overlaps.

// clang-format off
--- alternatives/guard_every_copy.cu
     __pipeline_commit();
+    __pipeline_wait_prior(0);
   };
@@
   for (int first = 0, current = 0; first < k; first += depth, current ^= 1) {
-    __pipeline_wait_prior(0);  // This thread's part of the slice has arrived.
-    __syncthreads();           // So has everyone's, and nobody still reads the other buffer.
+    __syncthreads();  // The slice has arrived, and nobody still reads the other buffer.
     if (first + depth < k) start_copy(buffers[current ^ 1], first + depth);
