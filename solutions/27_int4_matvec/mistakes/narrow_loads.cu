// expect: over-budget
// Right, but a lane asks for its 16 bytes a word at a time.

// clang-format off
--- solution.cu
-    const uint4 chunk = chunks[i];
+    const unsigned* words = reinterpret_cast<const unsigned*>(chunks + i);
+    const uint4 chunk = {__ldg(words), __ldg(words + 1), __ldg(words + 2), __ldg(words + 3)};
