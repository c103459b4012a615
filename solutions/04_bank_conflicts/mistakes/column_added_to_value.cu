// expect: wrong-result
// The forum's slip: `*x_row + column` adds the column to the value of the row's first element.
// `*(x_row + column)` was meant.

// clang-format off
--- solution.cu
-    left[tx][ty] = row < rows && first_i + tx < cols ? x_row[first_i + tx] : 0.0f;
-    right[tx][ty] = row < rows && first_j + tx < cols ? x_row[first_j + tx] : 0.0f;
+    left[tx][ty] = row < rows && first_i + tx < cols ? *x_row + first_i + tx : 0.0f;
+    right[tx][ty] = row < rows && first_j + tx < cols ? *x_row + first_j + tx : 0.0f;
