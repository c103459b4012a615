// expect: wrong-result
// The maximum rises, but the sum so far is still measured from the old one.

// clang-format off
--- solution.cu
-  return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
+  return {largest, a.sum + b.sum * expf(b.largest - largest)};
