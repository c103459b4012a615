// expect: race
// A row can lie across two warps, and both add to its sum.

// clang-format off
--- solution.cu
-  if (is_last && row >= 0) atomicAdd(&y[row], sum);  // Other warps may have more of this row.
+  if (is_last && row >= 0) y[row] += sum;  // <- here
