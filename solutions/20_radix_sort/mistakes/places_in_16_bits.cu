// expect: race|wrong-result
// Sixteen bits hold any rank in a tile, but not a place in the whole array. It is right up to
// 65,536 pairs.

// clang-format off
--- solution.cu
-  const int place = table[digit * gridDim.x + blockIdx.x] + t - starts[digit];
+  const unsigned short place = table[digit * gridDim.x + blockIdx.x] + t - starts[digit];
