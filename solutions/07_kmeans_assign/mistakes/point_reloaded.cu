// expect: over-budget
// The centres moved to shared memory, but the point is still loaded again for each of them.

// clang-format off
--- solution.cu
   if (i < n) {
-    // Once the loops over d are unrolled, every index is a constant and `point` is registers.
-    float point[width];
-#pragma unroll
-    for (int d = 0; d < width; ++d) point[d] = d < dims ? points[d * n + i] : 0.0f;
-
     int nearest = 0;
@@
       for (int d = 0; d < width; ++d) {
-        const float difference = point[d] - staged[c][d];
+        const float difference = (d < dims ? points[d * n + i] : 0.0f) - staged[c][d];
         squared += difference * difference;
