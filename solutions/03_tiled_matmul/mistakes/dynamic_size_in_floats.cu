// expect: out-of-bounds
// The launch asks for dynamic shared memory in floats. It is counted in bytes, so the kernel gets
// a quarter of what it uses.

// clang-format off
--- alternatives/dynamic_tiles_of_16.cu
-  multiply<<<grid, dim3(side, side), 2 * side * side * sizeof(float)>>>(a, b, c, m, k, n);
+  multiply<<<grid, dim3(side, side), 2 * side * side>>>(a, b, c, m, k, n);
