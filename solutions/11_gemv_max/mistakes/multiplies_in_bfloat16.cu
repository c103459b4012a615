// expect: wrong-result
// Part 3: w and each product are rounded to m's type. Only the storage was meant to be narrow.

// clang-format off
--- alternatives/no_thrust.cu
-      sum += static_cast<float>(m[row * cols + col]) * w[col];
+      sum += static_cast<float>(m[row * cols + col] * static_cast<Element>(w[col]));
