// expect: out-of-bounds
// A row's offset counts bytes, so it passes 2^31 while the matrix has only 2^29 elements.

// clang-format off
--- solution.cu
-  return (T*)((const char*)matrix + row * pitch);
+  return (T*)((const char*)matrix + row * static_cast<int>(pitch));
