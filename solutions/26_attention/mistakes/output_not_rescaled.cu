// expect: wrong-result
// When the maximum rises the sum shrinks, but the output so far keeps its old weights.

// clang-format off
--- solution.cu
         sum *= shrink;
-        for (float& element : mixed) element *= shrink;
