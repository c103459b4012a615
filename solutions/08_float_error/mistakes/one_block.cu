// expect: over-budget
// Accurate and repeatable, on one multiprocessor. The rest of the GPU idles.

// clang-format off
--- solution.cu
-constexpr int max_blocks = 1024;
+constexpr int max_blocks = 1;
