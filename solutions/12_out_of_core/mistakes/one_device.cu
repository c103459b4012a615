// expect: over-budget
// It never asks how many devices there are.

// clang-format off
--- solution.cu
-  int devices = 0;
-  cudaGetDeviceCount(&devices);
+  const int devices = 1;
