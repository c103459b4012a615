// expect: over-budget
// Each block counts 256 bytes, and then makes 256 atomics: as many as the stub.

// clang-format off
--- solution.cu
-    if (own[bin] != 0) atomicAdd(&counts[bin], own[bin]);
+    atomicAdd(&counts[bin], own[bin]);  // <- here
@@
-  const int blocks = std::min((n + fewest_bytes - 1) / fewest_bytes, most_blocks);
+  const int blocks = (n + block_size - 1) / block_size;
