// expect: over-budget
// Right, but every thread fetches all of its neighbours itself.

// clang-format off
--- stub.cu
-__global__ void diffuse_kernel(float* u, Box box, int steps) {
+__global__ void diffuse_kernel(const float* u, float* to, Box box) {
@@
-  for (int step = 0; step < steps; ++step) {
-    float next = 0.0f;
+  if (x < box.cols && y < box.rows && z < box.planes) {
+    float next = u[i];
@@
-    __syncthreads();  // TODO: everyone has read the old values. Who is "everyone"?
-    if (changes) u[i] = next;
-    __syncthreads();
+    to[i] = next;
@@
-  const size_t bytes = sizeof(float) * box.planes * box.rows * box.cols;
-  cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice);
@@
-  diffuse_kernel<<<grid, dim3(side, side, side)>>>(out, box, steps);
+  for (int left = steps; left > 0; --left) {
+    float* to = left % 2 == 1 ? out : spare;
+    diffuse_kernel<<<grid, dim3(side, side, side)>>>(in, to, box);
+    in = to;
+  }
