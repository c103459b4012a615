// expect: wrong-result
// Each block keeps its own elements in order, but the blocks get their places as they come.

// clang-format off
--- solution.cu
-  if (threadIdx.x == 0) counts[blockIdx.x] = count;
+  if (threadIdx.x == 0) counts[blockIdx.x] = atomicAdd(&counts[gridDim.x], count);
@@
-  cudaMalloc(&counts, blocks * sizeof(int));
+  cudaMalloc(&counts, (blocks + 1) * sizeof(int));
+  cudaMemset(counts + blocks, 0, sizeof(int));
@@
-  offsets_kernel<<<1, 1>>>(counts, kept, blocks);
+  cudaMemcpy(kept, counts + blocks, sizeof(int), cudaMemcpyDeviceToDevice);
