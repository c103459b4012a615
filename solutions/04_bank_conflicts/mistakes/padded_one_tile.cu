// expect: over-budget
// Only `right` is read down a column, so only `right` was padded. But both tiles are written down a
// column, and that store to `left` takes 32 wavefronts.

// clang-format off
--- stub.cu
-  __shared__ float right[tile][tile];
+  __shared__ float right[tile][tile + 1];
