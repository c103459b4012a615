// expect: over-budget
// Right, but with strips of one row every element costs two atomics.

// clang-format off
--- solution.cu
-constexpr int strip_rows = 64;
+constexpr int strip_rows = 1;
