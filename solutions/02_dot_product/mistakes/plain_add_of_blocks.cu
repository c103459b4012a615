// expect: race
// A barrier orders one block only. Two blocks can read the same old total, and then one of their
// sums is lost.

// clang-format off
--- solution.cu
-  if (t == 0) atomicAdd(result, partial[0]);
+  if (t == 0) *result += partial[0];  // <- here
