// expect: wrong-result.unwritten
// The triangle of a wide matrix has more tiles than this cap, and each block takes one.

// clang-format off
--- solution.cu
-  gram_kernel<<<triangle(tiles), dim3(tile, tile)>>>(a, g, rows, cols);
+  gram_kernel<<<min(triangle(tiles), 1024), dim3(tile, tile)>>>(a, g, rows, cols);
