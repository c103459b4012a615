// expect: over-budget
// Part 1: the whole product crosses to the host, for the sake of one element.

// clang-format off
--- alternatives/no_thrust.cu
 #include <cmath>
+#include <vector>

@@
   cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, m, cols, w, 1, &zero, scratch, 1);
-  max_kernel<<<1, block_size>>>(scratch, scratch + rows, rows);
-  return fetch(scratch + rows);
+  std::vector<float> product(rows);
+  cudaMemcpy(product.data(), scratch, rows * sizeof(float), cudaMemcpyDeviceToHost);  // <- here
+  return *std::max_element(product.begin(), product.end());
 }
