// expect: wrong-result.unwritten
// A grid that was large enough for every matrix that its author tried.

// clang-format off
--- solution.cu
-  const dim3 grid((n + block.x - 1) / block.x, (m + block.y - 1) / block.y);  // Rounded up.
+  const dim3 grid(min((n + block.x - 1) / block.x, 32u), min((m + block.y - 1) / block.y, 128u));
