// expect: invalid-launch
// Each size fits the grid's y side alone, but 1,024 heads of 256 tiles do not.

// clang-format off
--- solution.cu
-  const int head = blockIdx.y * length * head_size;
-  const int top = blockIdx.x * tile, i = top + threadIdx.x;
+  const int tiles = (length + tile - 1) / tile, head = blockIdx.y / tiles * length * head_size;
+  const int top = blockIdx.y % tiles * tile, i = top + threadIdx.x;
@@
-  attention_kernel<<<dim3((length + tile - 1) / tile, heads), tile>>>(q, k, v, out, length);
+  attention_kernel<<<dim3(1, (length + tile - 1) / tile * heads), tile>>>(q, k, v, out, length);  // <- here
