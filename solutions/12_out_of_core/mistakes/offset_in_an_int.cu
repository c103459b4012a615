// expect: api-misuse
// Past 8 GiB, a chunk's offset in floats no longer fits an int.

// clang-format off
--- solution.cu
-    const float* source = m + static_cast<std::size_t>(top) * cols;
+    const float* source = m + top * cols;
