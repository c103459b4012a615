// expect: wrong-result
// The mask takes in the thread's own lane, so every element lands one place late.

// clang-format off
--- solution.cu
-  const unsigned lower_lanes = (1U << lane) - 1;
+  const unsigned lower_lanes = (2U << lane) - 1;
