// expect: over-budget
// Right, but each residual has a kernel of its own, which does less work than its launch.

// clang-format off
--- solution.cu
+__global__ void add_kernel(const float* from, float* to) {
+  to[blockIdx.x * head_size + threadIdx.x] += from[blockIdx.x * head_size + threadIdx.x];
+}
+
 void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
@@
-    multiply(layer.project, attended, width, width, AddTo{x});
+    linear(layer.project, attended, normed, width, width);
+    add_kernel<<<model.heads, head_size>>>(normed, x);
@@
-    multiply(layer.contract, hidden, width, 4 * width, AddTo{x});
+    linear(layer.contract, hidden, normed, width, 4 * width);
+    add_kernel<<<model.heads, head_size>>>(normed, x);
