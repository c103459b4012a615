// expect: race
// Every block adds to the one counter with a plain read and write.

// clang-format off
--- solution.cu
-  if (threadIdx.x == 0) atomicAdd(changed, block_moved);
+  if (threadIdx.x == 0) *changed += block_moved;  // <- here
