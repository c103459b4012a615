// expect: wrong-result
// Part 1: cublasIsamax finds the largest absolute value. Even with its 1-based index allowed for,
// it returns the most negative element whenever that lies furthest from zero.

// clang-format off
--- alternatives/no_thrust.cu
-  max_kernel<<<1, block_size>>>(scratch, scratch + rows, rows);
-  return fetch(scratch + rows);
+  int position = 0;
+  cublasIsamax(handle, rows, scratch, 1, &position);
+  return fetch(scratch + position - 1);
