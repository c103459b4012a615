// expect: over-budget
// Coalesced, and 32 times better for a long row. But that still holds up one warp, and a short row
// leaves most lanes idle.

// clang-format off
--- stub.cu
-  const int row = blockIdx.x * block_size + threadIdx.x;
+  const int row = blockIdx.x * (block_size / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
@@
-  for (int i = a.starts[row]; i < a.starts[row + 1]; ++i) sum += a.values[i] * x[a.columns[i]];
-  y[row] = sum;
+  for (int i = a.starts[row] + lane; i < a.starts[row + 1]; i += 32)
+    sum += a.values[i] * x[a.columns[i]];
+  for (int distance = 16; distance > 0; distance /= 2)
+    sum += __shfl_down_sync(0xffffffff, sum, distance);
+  if (lane == 0) y[row] = sum;
@@
-  matvec_kernel<<<(a.rows + block_size - 1) / block_size, block_size>>>(a, x, y);
+  matvec_kernel<<<(32 * a.rows + block_size - 1) / block_size, block_size>>>(a, x, y);
