// expect: wrong-result
// A spare thread brings a zero, which passes when the threshold is negative.

// clang-format off
--- solution.cu
-    count += __syncthreads_count(i < end && in[i] > threshold);
+    count += __syncthreads_count((i < end ? in[i] : 0.0f) > threshold);
