// expect: over-budget
// Right and stable, but each thread stores the key that it loaded, so a warp's stores are
// scattered.

// clang-format off
--- solution.cu
-  keys[rank] = key;
-  if (has_values && i < n) values[rank] = from.values[i];
+  keys[t] = key;
+  if (has_values && i < n) values[t] = from.values[i];
@@
-  const int place = table[digit * gridDim.x + blockIdx.x] + t - starts[digit];
+  const int place = table[digit * gridDim.x + blockIdx.x] + rank - starts[digit];
