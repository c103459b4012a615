// expect: wrong-result
// Only a moves on to the thread's product, so every product uses the first b. A batch of one
// passes.

// clang-format off
--- solution.cu
   a += product * m * k;
-  b += product * k * n;
   float sum = 0.0f;
