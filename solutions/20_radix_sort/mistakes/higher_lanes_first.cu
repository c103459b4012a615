// expect: wrong-result
// Each pass sorts by its digit, but turns a warp's equal digits round, and so undoes the passes
// before.

// clang-format off
--- solution.cu
-  const int lower_peers = __popc(peers & ((1U << lane) - 1));
+  const int lower_peers = __popc(peers >> lane) - 1;
