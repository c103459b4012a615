// expect: race
// A barrier after the `+=` does not help. There is still one pointer, and 256 threads still change
// it at once.

// clang-format off
--- solution.cu

-  // `in` and `out` are this thread's own copies: moving them moves nobody else's.
-  in += top * width + x;
+  __shared__ const float* source;
+  if (tx == 0 && ty == 0) source = in;
+  __syncthreads();  // `source` is set before anyone moves it.
+
+  // Move to this thread's column, in the tile's first row.
+  source += top * width + x;  // <- here
+  __syncthreads();            // Too late: the threads have overwritten each other already.
   out += top * width + x;
@@
       const bool inside = top + row < height && x + dx >= 0 && x + dx < width;
-      staged[row][radius + tx + dx] = inside ? in[row * width + dx] : 0.0f;
+      staged[row][radius + tx + dx] = inside ? source[row * width + dx] : 0.0f;
     }
