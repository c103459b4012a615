// expect: wrong-result
// Parts 2 and 3: a maximum that starts at zero can never be negative.

// clang-format off
--- alternatives/no_thrust.cu
   const int lane = threadIdx.x % 32;
-  float best = -INFINITY;  // Not zero: every row's result may be negative.
+  float best = 0.0f;
   for (int row = blockIdx.x * warps + threadIdx.x / 32; row < rows; row += gridDim.x * warps) {
