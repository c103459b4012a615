// expect: wrong-result
// One block scans the totals, and it holds 1,024 of them. It is right up to about a million
// elements.

// clang-format off
--- solution.cu
-constexpr int block_size = 256;
+constexpr int block_size = 1024;
@@
-  cudaMalloc(&totals, tiles * sizeof(unsigned));
+  cudaMalloc(&totals, (tiles + 1) * sizeof(unsigned));
@@
-    inclusive_scan(totals, totals, tiles);  // The same problem, 256 times smaller.
+    scan_tiles<<<1, block_size>>>(totals, totals, totals + tiles, tiles);
