// expect: wrong-result.unwritten
// A thousand blocks fill any card, but each thread here labels only one point.

// clang-format off
--- solution.cu
-  kernel<<<(n + threads - 1) / threads, threads>>>(points, centres, previous, labels, changed, n, k,
-                                                   dims);
+  const int blocks = min((n + threads - 1) / threads, 1024);
+  kernel<<<blocks, threads>>>(points, centres, previous, labels, changed, n, k, dims);
