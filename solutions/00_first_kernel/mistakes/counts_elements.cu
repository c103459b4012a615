// expect: uninitialized
// cudaMemcpy counts bytes, not elements, so only a quarter of x arrives.

// clang-format off
--- solution.cu
-  if (status == cudaSuccess) status = cudaMemcpy(device_x, x, bytes, cudaMemcpyHostToDevice);
+  if (status == cudaSuccess) status = cudaMemcpy(device_x, x, n, cudaMemcpyHostToDevice);
