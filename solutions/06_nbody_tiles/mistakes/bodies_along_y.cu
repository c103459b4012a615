// expect: invalid-launch.grid-side
// A grid's y side stops at 65,535 blocks, which is too few for millions of bodies.

// clang-format off
--- solution.cu
-  const int i = blockIdx.x * block_bodies + tx;
+  const int i = blockIdx.y * block_bodies + tx;
@@
-  gravity_kernel<<<blocks, dim3(block_bodies, parts)>>>(bodies, accelerations, n,
+  gravity_kernel<<<dim3(1, blocks), dim3(block_bodies, parts)>>>(bodies, accelerations, n,
