// expect: over-budget
// Parts 2 and 3: with a row for each thread, a warp's loads lie a whole row apart.

// clang-format off
--- alternatives/no_thrust.cu

-/// m: rows x cols. Each warp takes a row at a time; each block leaves one maximum.
+/// m: rows x cols. Each thread takes a row at a time; each block leaves one maximum.
 template <class Element>
 __global__ void gemv_max_kernel(const Element* m, const float* w, float* block_maxima, int rows,
                                 int cols) {
-  const int lane = threadIdx.x % 32;
   float best = -INFINITY;  // Not zero: every row's result may be negative.
-  for (int row = blockIdx.x * warps + threadIdx.x / 32; row < rows; row += gridDim.x * warps) {
+  for (int row = blockIdx.x * block_size + threadIdx.x; row < rows; row += gridDim.x * block_size) {
     float sum = 0.0f;
-    for (int col = lane; col < cols; col += 32)
+    for (int col = 0; col < cols; ++col)
       sum += static_cast<float>(m[row * cols + col]) * w[col];  // <- here
-    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
     best = fmaxf(best, sum);
@@
 float gemv_max(const Element* m, const float* w, float* scratch, int rows, int cols) {
-  const int blocks = std::min((rows + warps - 1) / warps, max_blocks);
+  const int blocks = std::min((rows + block_size - 1) / block_size, max_blocks);
   gemv_max_kernel<<<blocks, block_size>>>(m, w, scratch, rows, cols);
