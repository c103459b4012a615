// expect: wrong-result
// A product of two bfloat16 values is rounded to eight bits before it is added.

// clang-format off
--- solution.cu
-    sum += (code - 8) * __bfloat162float(x.at[k]);
+    sum += __bfloat162float(__hmul(__int2bfloat16_rn(code - 8), x.at[k]));
