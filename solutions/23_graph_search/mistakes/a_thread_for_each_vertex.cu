// expect: invalid-launch
// The grid grows with the graph, until its blocks no longer fit on the card together.

// clang-format off
--- solution.cu
-  const int blocks = std::min((graph.vertices + block_size - 1) / block_size, sms);
+  const int blocks = (graph.vertices + block_size - 1) / block_size;
@@
   cudaLaunchCooperativeKernel(search_kernel, blocks, block_size, arguments);  // <- here
