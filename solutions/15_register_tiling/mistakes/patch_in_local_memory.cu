// expect: over-budget
// The loop over the patch's rows is not unrolled, so `sums[i]` has an index that is known only at
// run time. Registers cannot be indexed, and the patch moves to local memory.

// clang-format off
--- solution.cu
       }
-#pragma unroll
+#pragma unroll 1
       for (int i = 0; i < patch; ++i)
