// expect: barrier-divergence
// Only the threads that add reach the barrier in the loop. The others wait at the one after it,
// and a block must meet at one barrier.

// clang-format off
--- solution.cu
-    if (t < stride) partial[t] += partial[t + stride];
-    __syncthreads();  // The next level reads what this one wrote.
+    if (t < stride) {
+      partial[t] += partial[t + stride];
+      __syncthreads();  // <- here
+    }
   }
+  __syncthreads();
