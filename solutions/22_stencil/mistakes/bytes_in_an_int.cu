// expect: race|out-of-bounds
// An int holds any cell's index, but not its offset in bytes. That overflows from 2^29 cells up.
// The store then lands 4 GiB too low: in another array, or in none.

// clang-format off
--- solution.cu
-    if (exists) to[i] = next;
+    const int offset = i * sizeof(float);
+    if (exists) *reinterpret_cast<float*>(reinterpret_cast<char*>(to) + offset) = next;  // <- here
