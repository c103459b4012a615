// expect: race
// A thread reads the key of its rank before the thread that holds it has put it there.

// clang-format off
--- solution.cu
   if (has_values && i < n) values[rank] = from.values[i];
-  __syncthreads();  // The tile is sorted. From here on, thread t has the pair of rank t.
