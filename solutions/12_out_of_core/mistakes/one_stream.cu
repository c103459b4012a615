// expect: over-budget
// The copies are asynchronous, but they share a stream with the kernels, and a stream does one
// thing at a time.

// clang-format off
--- solution.cu
-constexpr int workers_per_device = 2;  // One copies while the other computes.
+constexpr int workers_per_device = 1;
