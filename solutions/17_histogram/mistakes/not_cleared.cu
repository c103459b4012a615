// expect: uninitialized
// Shared memory starts out holding garbage, and the counts are added to that.

// clang-format off
--- solution.cu
-  for (int bin = t; bin < bins; bin += block_size) own[bin] = 0;
