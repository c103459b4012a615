// expect: out-of-bounds
// It steps through all three arrays by the size of c's matrices. That is right only when they are
// square.

// clang-format off
--- solution.cu
-  a += product * m * k;
-  b += product * k * n;
+  a += product * m * n;
+  b += product * m * n;
   float sum = 0.0f;
   for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
