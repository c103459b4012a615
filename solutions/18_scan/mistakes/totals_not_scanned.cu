// expect: wrong-result
// Each tile gets the total of the one before it, and not of all before it. Two tiles are right.

// clang-format off
--- solution.cu
-    inclusive_scan(totals, totals, tiles);  // The same problem, 256 times smaller.
