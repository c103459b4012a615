// expect: over-budget
// A queue, but the GPU still waits for the host after every third level.

// clang-format off
--- alternatives/graph_of_launches.cu
-constexpr int rounds_per_graph = 6;
+constexpr int rounds_per_graph = 1;
