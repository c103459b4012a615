// expect: wrong-result
// The last few elements belong to no block. That happens only once the grid stops growing, past
// two million.

// clang-format off
--- solution.cu
-  const int share = std::max((n + most_blocks - 1) / most_blocks, fewest_elements);
-  const int blocks = (n + share - 1) / share;
+  const int share = std::max(n / most_blocks, fewest_elements);
+  const int blocks = std::min((n + share - 1) / share, most_blocks);
