// expect: over-budget
// Right, but the maximum has a pass of its own, so every element is loaded three times.

// clang-format off
--- solution.cu
   Summary seen = {-FLT_MAX, 0.0f};
-  for (int c = lane; c < columns; c += warp_size) seen = merge(seen, {x[c], 1.0f});
+  for (int c = lane; c < columns; c += warp_size) seen.largest = fmaxf(seen.largest, x[c]);
+  for (int c = lane; c < columns; c += warp_size) seen.sum += expf(x[c] - seen.largest);
