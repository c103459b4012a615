// expect: out-of-bounds
// The words can be counted in an int, but the weights cannot: row * columns overflows at 1 GiB.

// clang-format off
--- solution.cu
-  chunks += row * row_chunks;  // Divided first: row * columns does not fit an int.
+  chunks += row * columns / chunk_weights;
@@
     const uint4 chunk = chunks[i];  // <- here
