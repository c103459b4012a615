// expect: wrong-result
// The loop runs only while a whole chunk remains, so the last rows are never looked at.

// clang-format off
--- solution.cu
-  for (int top = 0, turn = 0; top < rows; top += chunk_rows, ++turn) {
+  for (int top = 0, turn = 0; top + chunk_rows <= rows; top += chunk_rows, ++turn) {
     const Worker& worker = workers[turn % workers.size()];
-    const int height = std::min(chunk_rows, rows - top);
+    const int height = chunk_rows;
