// expect: wrong-result
// |c|² - 2 x·c ranks the centres as the distance does, on paper. Far from the origin both terms are
// huge, and rounding swallows the difference between one centre and the next.

// clang-format off
--- solution.cu
-      float squared = 0.0f;
+      float score = 0.0f;
 #pragma unroll
-      for (int d = 0; d < width; ++d) {
-        const float difference = point[d] - staged[c][d];
-        squared += difference * difference;
-      }
-      if (squared < least) {
-        least = squared;
+      for (int d = 0; d < width; ++d) score += staged[c][d] * (staged[c][d] - 2.0f * point[d]);
+      if (score < least) {
+        least = score;
