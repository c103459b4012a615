// expect: out-of-bounds
// The batch rarely fills the last block, whose spare threads work on products that do not exist.

// clang-format off
--- solution.cu
   const int product = element / (m * n), row = element / n % m, col = element % n;
-  if (product >= count) return;

   a += product * m * k;
   b += product * k * n;
   float sum = 0.0f;
   for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // <- here
   c[element] = sum;
