// expect: wrong-result
// Empty rows start where the next one does. The search stops at any row that starts at i, though
// only the last of them holds it.

// clang-format off
--- solution.cu
     const int middle = (low + high) / 2;
+    if (a.starts[low] == i) break;
