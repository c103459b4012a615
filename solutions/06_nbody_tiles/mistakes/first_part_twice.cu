// expect: wrong-result
// The popular "fix": start the last loop at 0. But `sum` holds part 0 already, so that part is
// counted twice.

// clang-format off
--- solution.cu
-    // `sum` is part 0 already, so the rest start at 1.
-    for (int part = 1; part < parts; ++part) {
+    for (int part = 0; part < parts; ++part) {
